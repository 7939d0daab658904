#include <stdio.h>
#include <wchar.h>

int main(void)
{
    wchar_t wide[64];
    char narrow[16];
    size_t size = 0;
    int count =
        swprintf(wide, 64, L"%zu %ls %s %a %hhd %lc", (size_t)9, L"wide", "narrow", 3.0, 257, L'c');
    wprintf(L"%d %ls\n", count, wide);
    count = swscanf(L"77 text more", L"%zu %ls %s", &size, wide, narrow);
    wprintf(L"%d %zu %ls %s\n", count, size, wide, narrow);
    count = wscanf(L"%*d,%zu%l[, 3]", &size, wide);
    wprintf(L"%d %zu [%ls]\n", count, size, wide);
    return 0;
}
