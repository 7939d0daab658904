#include "opgain/base_inst.hh"

#include <sstream>

#include "arch/arm/regs/cc.hh"
#include "arch/arm/regs/int.hh"
#include "arch/arm/utility.hh"

namespace gem5::opgain {

using namespace ArmISA;

BaseInst::BaseInst(const char *name, ExtMachInst word, OpClass op_class)
    : MightBeMicro(name, word, op_class)
{
    setRegIdxArrays(reinterpret_cast<RegIdArrayPtr>(&BaseInst::sources),
                    reinterpret_cast<RegIdArrayPtr>(&BaseInst::results));
    flags[IsInteger] = true;
}

void BaseInst::add_source(const RegId &reg)
{
    sources[_numSrcRegs++] = reg;
}

void BaseInst::add_result(const RegId &reg)
{
    results[_numDestRegs++] = reg;
    _numTypedDestRegs[reg.classValue()]++;
}

int BaseInst::add_flag(bool is_tested, const RegId &flag)
{
    if (!is_tested)
        return absent;
    add_source(flag);
    return _numSrcRegs - 1;
}

void BaseInst::add_condition()
{
    if (condCode == COND_AL)
        return;
    const int test = condCode & ~1; // a condition and its opposite test the same flags
    nz_source = add_flag(test != COND_CS && test != COND_VS, cc_reg::Nz);
    c_source = add_flag(test == COND_CS || test == COND_HI, cc_reg::C);
    v_source = add_flag(test == COND_VS || test == COND_GE || test == COND_GT, cc_reg::V);
    for (int i = 0; i < _numDestRegs; i++)
        if (results[i] != int_reg::Ureg0) // nothing reads its old value
            add_source(results[i]);
}

bool BaseInst::condition_holds(const SourceReader &source) const
{
    const auto flag = [&](int index) { return index == absent ? 0 : source(index); };
    return testPredicate(flag(nz_source), flag(c_source), flag(v_source), condCode);
}

bool BaseInst::passes_condition(ExecContext *context) const
{
    if (condition_holds([&](int index) { return context->getRegOperand(this, index); }))
        return true;
    context->setPredicate(false);
    return false;
}

std::string BaseInst::generateDisassembly(Addr, const loader::SymbolTable *) const
{
    std::ostringstream text;
    printMnemonic(text);
    return text.str();
}

MacroInst::MacroInst(const char *name, ExtMachInst word, const std::vector<StaticInstPtr> &steps)
    : PredMacroOp(name, word, No_OpClass)
{
    microOps = new StaticInstPtr[steps.size()];
    for (const StaticInstPtr &step : steps) {
        microOps[numMicroops++] = step;
        step->setFlag(IsMicroop);
        step->setFlag(numMicroops == steps.size() ? IsLastMicroop : IsDelayedCommit);
    }
    microOps[0]->setFirstMicroop();
}

} // namespace gem5::opgain
