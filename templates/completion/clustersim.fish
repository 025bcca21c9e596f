# Completes clustersim's commands, options, policies and shipped files in fish.
function __clustersim_complete
    # The first line says whether the name of a file fits too.
    set -l answer (clustersim completion --line (commandline --cut-at-cursor --current-process) 2>/dev/null)
    string join \n -- $answer[2..]
    test "$answer[1]" != files; or __fish_complete_path (commandline --cut-at-cursor --current-token)
end
complete --command clustersim --no-files --arguments '(__clustersim_complete)'
