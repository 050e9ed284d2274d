problem_format_version: 2025-09
type: pass-fail
name:
  en: Sum of Two
  zh: 两数之和
uuid: 3c372661-91c8-41c8-9adb-b131fcad73b6
source: gavel examples
keywords: [beginner]
limits:
  time_limit: 1
  memory: 256
