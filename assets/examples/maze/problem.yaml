problem_format_version: 2025-09
type: pass-fail
name:
  en: Hedge Maze
  zh: 树篱迷宫
uuid: f37951f9-5ff9-4c1a-a3ab-1c6e4833f878
source: gavel examples
keywords: [graphs, bfs]
limits:
  time_limit: 1
  memory: 256
