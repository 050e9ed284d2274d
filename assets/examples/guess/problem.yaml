problem_format_version: 2025-09
type: [pass-fail, interactive]
name:
  en: Higher or Lower
  zh: 猜数字
uuid: 32b75824-c118-4854-967d-428b08a69b9e
source: gavel examples
keywords: [interactive, binary search]
limits:
  time_limit: 1
  memory: 256
