# Pairs compact signposts and averages them by name. It knows nothing of midnight.
$9 == "begin]" || $9 == "end]" {
    split($2, clock, ":")
    ms = (clock[1] * 3600 + clock[2] * 60 + clock[3]) * 1000
    name = $10
    sub(/:$/, "", name)
    key = $4 $5 $7 name
    if ($9 == "begin]") {
        began[key] = ms
    } else if (key in began) {
        count[name]++
        sum[name] += ms - began[key]
        delete began[key]
    }
}
END { for (name in count) printf "%s,%d,%.9f\n", name, count[name], sum[name] / count[name] }
