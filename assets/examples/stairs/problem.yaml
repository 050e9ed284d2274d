problem_format_version: 2025-09
type: scoring
name:
  en: The Long Staircase
  zh: 漫长的楼梯
uuid: 8c5317dd-b227-4661-a566-948741750b60
source: gavel examples
keywords: [dynamic programming, maths]
limits:
  time_limit: 1
  memory: 256
