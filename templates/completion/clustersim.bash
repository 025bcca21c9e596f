# Completes clustersim's commands, options, policies and shipped files in bash.
_clustersim() {
  local answer
  # The first line says whether the name of a file fits too.
  mapfile -t answer < <(clustersim completion --line "${COMP_LINE:0:COMP_POINT}" 2>/dev/null)
  COMPREPLY=("${answer[@]:1}")
  [ "${answer[0]}" = files ] || return 0
  if [ ${#COMPREPLY[@]} = 0 ]; then
    compopt -o default
  else
    compopt -o filenames
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -f -- "$2")
  fi
}
complete -F _clustersim clustersim
