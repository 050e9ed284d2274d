-- Refills, checks and spends each bucket in KEYS, and returns the debt that each had.
--
-- A bucket is its debt, the nanoseconds until it is full, and the microsecond at
-- which that was so. ARGV has a cost and a room for each key: the cost, which may
-- be zero or negative, is added to a debt that is at most the room. A time after
-- those replaces Redis' own.
local now, grace = tonumber(ARGV[2 * #KEYS + 1]), 3600000
if not now then
  local time = redis.call('TIME')
  now, grace = time[1] * 1000000 + time[2], 1000
end

local stored = redis.call('MGET', unpack(KEYS))
local debts, changed, found = {}, {}, {}
for i, key in ipairs(KEYS) do
  local debt = debts[key] or 0
  if not debts[key] and stored[i] and #stored[i] == 16 then
    local since
    debt, since = struct.unpack('<dd', stored[i])
    debt = math.max(0, debt - math.max(0, now - since) * 1000)
    if now < since then -- the clock went back, or a replica with another took over
      changed[key] = true
    end
  end
  found[i] = debt
  local cost = tonumber(ARGV[2 * i - 1])
  if cost ~= 0 and debt <= tonumber(ARGV[2 * i]) then
    debt, changed[key] = math.max(0, debt + cost), true
  end
  debts[key] = debt
end

-- A full bucket needs no key.
for key in pairs(changed) do
  local debt = debts[key]
  redis.call('PSETEX', key, string.format('%d', debt / 1000000 + grace), struct.pack('<dd', debt, now))
end
return found
