# bash completion for spwatch. It asks the program, so it is never out of date. Works in bash 3.2.
_spwatch() {
    local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} command=${COMP_WORDS[1]} words=
    if [ "$COMP_CWORD" = 1 ]; then
        words=$(spwatch --help | sed -n 's/^  \([a-z]*\)  .*/\1/p')
        case $word in
        -*) words='--help --version' ;;
        esac
    else
        case $before in
        -r | --rules | init | check) words=$(spwatch init | sed -n 's/^\([a-z-]*\)  .*/\1/p') ;;
        --format) words=$(spwatch "$command" --help | sed -n 's/^  --format FORMAT *//p' | tr -d ,) ;;
        --input-format) words=$(spwatch report --input-format '?' 2>&1 | sed 's/.*expected //; s/,//g; s/ or / /') ;;
        --simulator) words=booted ;;
        --fail-on) words='fail warn never' ;;
        --level) words='default info debug' ;;
        --triggers) words='fresh always never' ;;
        esac
        [ "$before" != init ] || words="$words watchdog"
        case $word in
        -*) words=$(spwatch "$command" --help 2> /dev/null | sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p') ;;
        esac
    fi
    # shellcheck disable=SC2207 # no word has a space, and bash 3.2 has no mapfile
    COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _spwatch spwatch
