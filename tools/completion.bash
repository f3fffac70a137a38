# shellcheck shell=bash
# Completion for nmc. It asks the command for its help, so it also knows a user's pipeline file.

_nmc() {
    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} choices=
    local ask=("$1" "${COMP_WORDS[1]}")
    [[ ${COMP_WORDS[1]} != run ]] || ask+=("${COMP_WORDS[2]}")
    # Bash splits --option=value at the sign.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=

    if ((COMP_CWORD == 1)); then
        choices="--help --version $("$1" --help | awk '/^  [a-z]/ { print $1 }')"
    elif [[ ${COMP_WORDS[1]} == inspect ]]; then
        choices=$("$1" inspect | awk '/^  nmc/ { print $1 }')
    elif [[ $word == -* ]]; then
        choices=$("${ask[@]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[^ ]+).*/\2/p')
    elif [[ $previous == --* ]]; then
        choices=$("${ask[@]}" --help 2>/dev/null |
            awk -v option="$previous" '$1 == option && $2 ~ /\|/ { sub(/^X/, "", $2); print $2 }')
    fi
    # Only plain words: compgen expands its list, and a pipeline file may name anything.
    choices=${choices//|/ }
    mapfile -t COMPREPLY < <(compgen -W "${choices//[^[:alnum:][:space:]_-]/}" -- "$word")
}

complete -o default -F _nmc nmc
