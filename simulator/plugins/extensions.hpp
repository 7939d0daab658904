// The instructions that the loaded plug-ins add.
#pragma once

#include "isa/instruction.hpp"
#include "plugins/library.hpp"

#include <span>
#include <string>
#include <vector>

namespace opgain {

// Throws a RunError if two of them overlap, or if their hidden words are too many.
std::vector<Extension> list_extensions(std::span<const Library> libraries);

uint32_t immediate_of(const Instruction &instruction, unsigned index);

std::string disassemble_extension(const Instruction &instruction);

} // namespace opgain
