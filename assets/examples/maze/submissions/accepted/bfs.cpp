#include <bits/stdc++.h>
using namespace std;

int main() {
    int n, m;
    cin >> n >> m;
    vector<string> maze(n);
    for (auto &row : maze) cin >> row;

    // Breadth-first search reaches each square by a shortest walk.
    vector steps(n, vector(m, -1));
    queue<pair<int, int>> next;
    next.push({0, 0});
    steps[0][0] = 0;
    for (; !next.empty(); next.pop()) {
        auto [r, c] = next.front();
        for (auto [y, x] : {pair{r + 1, c}, {r - 1, c}, {r, c + 1}, {r, c - 1}}) {
            if (y < 0 || y >= n || x < 0 || x >= m) continue;
            if (maze[y][x] == '#' || steps[y][x] >= 0) continue;
            steps[y][x] = steps[r][c] + 1;
            next.push({y, x});
        }
    }
    cout << steps[n - 1][m - 1] << '\n';
}
