/* newlib's aligned_alloc calls this, and leaves it to the system. */
#include <errno.h>
#include <malloc.h>

__attribute__((weak)) int posix_memalign(void **result, size_t alignment, size_t size)
{
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        return EINVAL;
    void *block = memalign(alignment, size);
    if (block == NULL)
        return ENOMEM;
    *result = block;
    return 0;
}
