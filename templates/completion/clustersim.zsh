#compdef clustersim
# Completes clustersim's commands, options, policies and shipped files in zsh.
_clustersim() {
  # The first line says whether the name of a file fits too.
  local -a answer=(${(f)"$(clustersim completion --line "${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null)"})
  local failed=1
  compset -P 1 '--*='
  compadd -- ${answer[2,-1]} && failed=0
  [[ $answer[1] == files ]] && _files && failed=0
  return failed
}
if [[ $funcstack[1] == _clustersim ]]; then _clustersim; else compdef _clustersim clustersim; fi
