n, m = map(int, input().split())
reached = [True] + [False] * (m - 1)
for _ in range(n):
    for c, square in enumerate(input()):
        reached[c] = square == "." and (reached[c] or c > 0 and reached[c - 1])
print(n + m - 2 if reached[-1] else -1)
