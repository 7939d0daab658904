#include "timing/core_model.hpp"

#include "timing/pipeline.hpp"

namespace opgain {

std::unique_ptr<CoreModel> make_core_model(const Machine &machine, MicroOpCache &micro_ops)
{
    return std::make_unique<Pipeline>(machine.core, machine.predictors.icache.line, micro_ops);
}

} // namespace opgain
