# Bash completion for facesr. The words come from its own help.
_facesr() {
  local program=$1 current=$2 previous=$3 words=
  if ((COMP_CWORD == 1)); then
    words=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
  elif [[ $previous == -m || $previous == --method ]]; then
    words=$("$program" upscale --help | sed -n '/^Methods:/,$ s/^  \([a-z-]\+\) .*/\1/p')
  elif [[ $previous == --degrade ]]; then
    words=$("$program" degrade --help | grep -o 'bicubic,.*' | tr -d ,)
  elif [[ $current == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -- '--[a-z-]\+' | sort -u)
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _facesr facesr
