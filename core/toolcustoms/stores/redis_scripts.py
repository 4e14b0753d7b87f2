"""The Lua that a Redis store runs on its server, where each script is one atomic step."""

from __future__ import annotations

from toolcustoms.stores.chain import GENESIS
from toolcustoms.stores.interface import PAGE
from toolcustoms.stores.ledger import AFTER_DIGITS, TIME_DIGITS, TOTAL_DIGITS

FORMAT_VERSION = 1
MAX_HASHED_BYTES = 64 * 2**10
"""The server does nothing else while it hashes, so a longer event is left to its client."""

_PRIMES = [number for number in range(2, 312) if all(number % divisor for divisor in range(2, number))]


def _root_fractions(degree: int, count: int) -> str:
    return ", ".join(str(int(prime ** (1 / degree) % 1 * 2**32)) for prime in _PRIMES[:count])


def _rotations(word: str, *counts: int) -> str:
    """To the right. Arithmetic costs less than a call, and is exact while its product fits in a float's 53 bits."""
    return ", ".join(
        f"({word} + {word} % {2**n} * {2**32 - 1}) / {2**n}" if 32 + n <= 53 else f"ror({word}, {n})" for n in counts
    )


# FIPS 180-4, section 6.2, since the server offers only SHA-1. Words are unsigned, but `bit` returns signed ones.
# The majority of three bits is the carry of their sum, which takes one call and not three.
_SHA256 = f"""
local function sha256(text)
    local band, bxor, ror = bit.band, bit.bxor, bit.ror
    local k, state, w = {{{_root_fractions(3, 64)}}}, {{{_root_fractions(2, 8)}}}, {{}}
    text = text .. '\\128' .. string.rep('\\0', (55 - #text) % 64 + 4) .. struct.pack('>I4', #text * 8)
    for start = 1, #text, 64 do
        {", ".join(f"w[{i}]" for i in range(1, 17))} = struct.unpack('>{"I4" * 16}', text, start)
        for i = 17, 64 do
            local x, y = w[i - 15], w[i - 2]
            w[i] = (w[i - 16] + bxor({_rotations("x", 7, 18)}, (x - x % 2^3) / 2^3)
                + w[i - 7] + bxor({_rotations("y", 17, 19)}, (y - y % 2^10) / 2^10)) % 2^32
        end
        local a, b, c, d, e, f, g, h = unpack(state)
        for i = 1, 64 do
            local t = h + bxor({_rotations("e", 6, 11, 25)}) + band(e, f) + band(-1 - e, g) + k[i] + w[i]
            local u = bxor({_rotations("a", 2, 13, 22)}) + (a + b + c - bxor(a, b, c) % 2^32) / 2
            h = g; g = f; f = e; e = (d + t) % 2^32; d = c; c = b; b = a; a = (t + u) % 2^32
        end
        for i, word in ipairs({{a, b, c, d, e, f, g, h}}) do state[i] = (state[i] + word) % 2^32 end
    end
    for i = 1, 8 do state[i] = bit.tohex(state[i]) end
    return table.concat(state)
end
"""
# KEYS: meta, events, then the key of each put.
# ARGV: the link that the client expects (previous, hash, body), or three blanks; then for each put its command,
# milliseconds and field count, and the fields. Returns the head that was found, the new hash, and each field count.
WRITE = f"""{_SHA256}
local previous, hash, body = unpack(ARGV, 1, 3)
local head = redis.call('HMGET', KEYS[1], 'sequence', 'hash')
local reply, at = {{head[1] or '{GENESIS.sequence}', head[2] or '{GENESIS.hash}', ''}}, 4
local is_stale = hash ~= '' and previous ~= reply[2]
if is_stale and #body > {MAX_HASHED_BYTES} then return reply end
for index = 3, #KEYS do
    local command, milliseconds, count = unpack(ARGV, at, at + 2)
    for field = at + 3, at + 2 * count + 1, 2 do redis.call(command, KEYS[index], ARGV[field], ARGV[field + 1]) end
    redis.call('PEXPIRE', KEYS[index], milliseconds)
    reply[#reply + 1], at = redis.call('HLEN', KEYS[index]), at + 3 + 2 * count
end
if hash == '' then return reply end
local sequence = string.format('%.0f', reply[1] + 1)
reply[3] = is_stale and sha256(reply[2] .. '\\n' .. sequence .. '\\n' .. body) or hash
redis.call('XADD', KEYS[2], sequence .. '-0', 'previous', reply[2], 'hash', reply[3], 'body', body)
redis.call('HSET', KEYS[1], 'sequence', sequence, 'hash', reply[3])
redis.call('HSETNX', KEYS[1], 'version', '{FORMAT_VERSION}')
return reply
"""
PRUNE_PAGE = f"""
local page = redis.call('XRANGE', KEYS[2], '-', ARGV[1], 'COUNT', {PAGE})
if #page == 0 then return 0 end
local id, fields = unpack(page[#page])
local sequence = string.match(id, '%d+')
redis.call('XTRIM', KEYS[2], 'MINID', sequence .. '-1')
redis.call('HSET', KEYS[1], 'anchor_sequence', sequence, 'anchor_hash', fields[4])
return 1
"""
SPEND = """
local time = redis.call('TIME')
local now = time[1] + time[2] / 1000000
redis.call('ZREMRANGEBYSCORE', KEYS[1], '-inf', now)
return redis.call('ZADD', KEYS[1], 'NX', now + ARGV[2], ARGV[1])
"""
# One set is sorted by entry and the other by expiry. What has expired is dropped from both, a page at a time.
_DROP_EXPIRED = f"""
local time = redis.call('TIME')
local now = time[1] + time[2] / 1000000
local expired = redis.call('ZRANGEBYSCORE', KEYS[2], '-inf', now, 'LIMIT', 0, {PAGE})
if #expired > 0 then for _, key in ipairs(KEYS) do redis.call('ZREM', key, unpack(expired)) end end
"""
INDEX_ADD = f"""{_DROP_EXPIRED}
for index = 2, #ARGV do
    redis.call('ZADD', KEYS[1], 0, ARGV[index])
    redis.call('ZADD', KEYS[2], now + ARGV[1], ARGV[index])
end
"""
INDEX_RANGE = f"""{_DROP_EXPIRED}
if #expired == {PAGE} then return false end
return redis.call(ARGV[1], KEYS[1], ARGV[2], ARGV[3], 'LIMIT', 0, ARGV[4])
"""
# `ledger.settle`, on the server. Lua's numbers are floats, so totals are added as text, eight digits at a time.
CHARGE = f"""{_DROP_EXPIRED}
local function add(a, b, sign)
    local sum, carry = '', 0
    for at = {TOTAL_DIGITS - 7}, 1, -8 do
        local part = a:sub(at, at + 7) + sign * b:sub(at, at + 7) + carry
        sum, carry = string.format('%08d', part % 1e8) .. sum, math.floor(part / 1e8)
    end
    return sum
end
local function moment(micros) return string.format('%0{TIME_DIGITS}.0f', micros) end
local zero, micros, used, added, fits = string.rep('0', {TOTAL_DIGITS}), time[1] * 1e6 + time[2], {{}}, {{}}, true
for index = 1, #ARGV, 4 do
    local key, amount, limit, seconds = unpack(ARGV, index, index + 3)
    local at, total, spent, stop = micros, zero, zero, '(' .. key .. '{AFTER_DIGITS}'
    local last = redis.call('ZREVRANGEBYLEX', KEYS[1], stop, '(' .. key, 'LIMIT', 0, 1)[1]
    if last then
        at, total = math.max(micros, last:sub(#key + 1, #key + {TIME_DIGITS})), last:sub(-{TOTAL_DIGITS})
        local start = '(' .. key .. moment(micros - seconds * 1e6)
        local first = redis.call('ZRANGEBYLEX', KEYS[1], start, stop, 'LIMIT', 0, 1)[1]
        if first then spent = add(total, first:sub(-{2 * TOTAL_DIGITS}), -1) end
    end
    used[#used + 1], fits = spent, fits and (limit == '' or add(spent, amount, 1) <= limit)
    if amount ~= zero then added[key .. moment(at) .. total .. add(total, amount, 1)] = now + seconds end
end
for entry, expires in pairs(fits and added or {{}}) do
    redis.call('ZADD', KEYS[1], 0, entry)
    redis.call('ZADD', KEYS[2], expires, entry)
end
return used
"""
