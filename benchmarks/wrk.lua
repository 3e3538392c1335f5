-- Asks at random for the paths in a file, and ends with one line of figures.
local requests = {}

function init(arguments)
  wrk.headers["Accept-Encoding"] = "gzip"
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path)
  end
end

function request()
  return requests[math.random(#requests)]
end

function done(run, latency)
  local errors = run.errors
  print(run.requests, run.duration, run.bytes, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status)
end
