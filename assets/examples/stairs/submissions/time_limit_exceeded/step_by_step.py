ways, previous = 1, 0
for _ in range(int(input())):
    ways, previous = (ways + previous) % (10**9 + 7), ways
print(ways)
