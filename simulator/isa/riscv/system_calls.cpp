#include "isa/riscv/system_calls.hpp"

namespace opgain::riscv {

SystemCall system_call_numbered(uint32_t number)
{
    switch (number) {
    case 35:
        return SystemCall::Unlink;
    case 56:
        return SystemCall::Open;
    case 57:
        return SystemCall::Close;
    case 62:
        return SystemCall::Seek;
    case 63:
        return SystemCall::Read;
    case 64:
        return SystemCall::Write;
    case 93:
    case 94: // exit_group
        return SystemCall::Exit;
    case 214:
        return SystemCall::Brk;
    case 276:
        return SystemCall::Rename;
    case 403:
        return SystemCall::Clock;
    default:
        throw Fault("makes system call " + std::to_string(number) +
                    ", but only exit, exit_group, read, write, brk, openat, close, llseek, "
                    "unlinkat, renameat2 and clock_gettime64 exist");
    }
}

} // namespace opgain::riscv
