extern volatile int sink;

__attribute__((noipa)) static int twin(int n)
{
    return sink + n;
}

int other(int n)
{
    while (n-- > 0)
        sink = twin(n);
    return 0;
}
