# Completes clustersim's commands, options, policies and shipped files in fish.
function __clustersim_complete
    # The first line says whether the name of a file fits too.
    set -l answer (clustersim completion --line (commandline --cut-at-cursor --current-process) 2>/dev/null)
    set -l word (commandline --cut-at-cursor --current-token)
    set -l option (string match --regex -- '^--[^=]*=' "$word")
    set -l found $answer[2..]
    test "$answer[1]" != files; or set -a found (__fish_complete_path (string replace -- "$option" '' "$word" | string unescape))
    string join \n -- "$option"$found
end
complete --command clustersim --no-files --arguments '(__clustersim_complete)'
