#include "timing/core_model.hpp"

#include "timing/strict_pipeline.hpp"
#include "timing/three_stage.hpp"
#include "timing/two_stage.hpp"
#include "timing/window_pipeline.hpp"

namespace opgain {

std::unique_ptr<CoreModel> make_core_model(const Machine &machine, MicroOpCache &micro_ops,
                                           Pace pace)
{
    if (machine.core.two_stage)
        return std::make_unique<TwoStage>(machine.core, *machine.core.two_stage, micro_ops);
    if (machine.core.three_stage)
        return std::make_unique<ThreeStage>(machine.core, *machine.core.three_stage, micro_ops);
    if (machine.core.strict_issue)
        return std::make_unique<StrictPipeline>(machine, micro_ops);
    return std::make_unique<WindowPipeline>(machine, micro_ops, pace);
}

} // namespace opgain
