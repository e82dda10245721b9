# `count` begins that never end, a thousand a second. Every other one has a name never seen before.
BEGIN {
    for (n = 0; n < count; n++) {
        s = int(n / 1000)
        printf "2026-03-02 %02d:%02d:%02d.%03d Sp App[7:1] [com.example.app:ui] [spid 0x%x, process, begin] load%s\n",
            s / 3600, s / 60 % 60, s % 60, n % 1000, n + 1, n % 2 ? n : ""
    }
}
