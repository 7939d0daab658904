// What opgain's instructions share: register lists, the condition, and micro-operations.
#ifndef OPGAIN_BASE_INST_HH
#define OPGAIN_BASE_INST_HH

#include <initializer_list>

#include "arch/arm/insts/mem.hh"
#include "arch/arm/insts/pred_inst.hh"
#include "cpu/exec_context.hh"

namespace gem5::opgain {

class BaseInst : public ArmISA::MightBeMicro {
  protected:
    BaseInst(const char *name, ArmISA::ExtMachInst word, OpClass op_class);

    // Operands are numbered in the order in which they are added.
    void add_source(const RegId &reg);
    void add_result(const RegId &reg);
    // Comes last. As in gem5's own instructions, a condition makes the flags that it tests
    // sources, and the results too, since their old values may have to be kept.
    void add_condition();
    // Tells the core when the condition fails.
    bool passes_condition(ExecContext *context) const;

    std::string generateDisassembly(Addr pc, const loader::SymbolTable *symbols) const override;

  private:
    static constexpr int absent = -1;

    int add_flag(bool is_tested, const RegId &flag);

    RegId sources[20];
    RegId results[6];
    int nz_source = absent;
    int c_source = absent;
    int v_source = absent;
};

class MacroInst : public ArmISA::PredMacroOp {
  public:
    MacroInst(const char *name, ArmISA::ExtMachInst word,
              std::initializer_list<StaticInstPtr> steps);
};

} // namespace gem5::opgain

#endif
