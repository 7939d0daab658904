#include "isa/arm/system_calls.hpp"

#include <map>

namespace opgain::arm {
namespace {

std::string describe(uint32_t number)
{
    static const std::map<uint32_t, const char *> names = {
        {2, "fork"},          {5, "open"},      {10, "unlink"},         {11, "execve"},
        {19, "lseek"},        {20, "getpid"},   {37, "kill"},           {54, "ioctl"},
        {122, "uname"},       {146, "writev"},  {192, "mmap2"},         {78, "gettimeofday"},
        {281, "socket"},      {197, "fstat64"}, {263, "clock_gettime"}, {256, "set_tid_address"},
        {0xf0005, "set_tls"},
    };
    const auto name = names.find(number);
    return std::to_string(number) +
           (name == names.end() ? "" : " (" + std::string(name->second) + ")");
}

} // namespace

SystemCall system_call_numbered(uint32_t number)
{
    switch (number) {
    case 1:
    case 248: // exit_group
        return SystemCall::Exit;
    case 3:
        return SystemCall::Read;
    case 4:
        return SystemCall::Write;
    case 45:
        return SystemCall::Brk;
    case 6:
        return SystemCall::Close;
    case 140:
        return SystemCall::Seek;
    case 322:
        return SystemCall::Open;
    case 328:
        return SystemCall::Unlink;
    case 382:
        return SystemCall::Rename;
    case 403:
        return SystemCall::Clock;
    default:
        throw Fault("makes system call " + describe(number) +
                    ", but only exit, exit_group, read, write, brk, openat, close, llseek, "
                    "unlinkat, renameat2 and clock_gettime64 exist");
    }
}

} // namespace opgain::arm
