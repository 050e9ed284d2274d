MOD = 10**9 + 7


def fibonacci(n):
    """Returns F(n) and F(n + 1)."""
    if n == 0:
        return 0, 1
    a, b = fibonacci(n // 2)
    even, odd = a * (2 * b - a) % MOD, (a * a + b * b) % MOD
    return (odd, (even + odd) % MOD) if n % 2 else (even, odd)


print(fibonacci(int(input()))[1])
