-- Asks at random for the paths in a file, and ends with one line of figures.
function init(arguments)
  local requests = {}
  for path in io.lines(arguments[1]) do
    wrk.path = path
    requests[#requests + 1] = wrk.format()
  end
  -- Without this function wrk repeats wrk.path, and leaves more of the cores to the server.
  if #requests > 1 then
    function request() return requests[math.random(#requests)] end
  end
end

function done(run, latency)
  local errors = run.errors
  print(run.requests, run.duration, run.bytes, latency:percentile(50), latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status)
end
