package shell

import "strings"

// family returns the name under which the table knows a program.
func family(name string) string {
	switch name {
	case "bash", "zsh", "dash", "ksh", "mksh", "ash", "csh", "tcsh":
		return "sh"
	case "podman", "nerdctl":
		return "docker"
	case "docker-compose", "podman-compose":
		return "docker compose"
	case "oc":
		return "kubectl"
	case "pnpm", "yarn", "bun":
		return "npm"
	case "mariadb":
		return "mysql"
	case "mariadb-admin":
		return "mysqladmin"
	case "nodejs", "tsx", "ts-node":
		return "node"
	case "grm", "gfind", "gsed", "gtimeout", "gxargs", "gdd", "gchmod", "gchown", "gawk", "gtar":
		return name[1:] // Homebrew's GNU tools
	}
	switch {
	case strings.HasPrefix(name, "mkfs.ext"):
		return "mke2fs"
	case strings.HasPrefix(name, "mkfs."), strings.HasPrefix(name, "newfs"):
		return "mkfs"
	case strings.HasPrefix(name, "python") && strings.Trim(name[len("python"):], "0123456789.") == "":
		return "python"
	}
	return name
}

// lookupProgram is the table of programs: how each reads its arguments, and
// which model gives its effects. It is a switch so that it costs nothing at start-up.
//
// Options need listing only if they take a value or matter to a model or a
// rule. Every program knows --help, --version and --dry-run, so a row gives
// those names to its own spellings of them.
func lookupProgram(key string) (program, bool) {
	for _, section := range [...]func(string) program{wrapperRow, textRow, fileRow, toolRow, cloudRow} {
		if p := section(key); p.does != nil || p.options != "" || p.style != 0 {
			return p, true
		}
	}
	return program{}, false
}

const (
	help       = "-h|--help "
	containers = "-e|--env= --env-file= -u|--user= -w|--workdir= -v|--volume= -p|--publish= -l|--label= -m|--memory= -h|--hostname= " +
		"--name= --network= --net= --platform= --entrypoint= --mount= --add-host= --cpus= --device= --cap-add= --restart= " +
		"--pull= --gpus= --index= --security-opt= --tmpfs= --shm-size= --ulimit= --volumes-from= --link="
)

// wrapperRow holds the programs that run other commands.
func wrapperRow(key string) program {
	const wrapper = optionsFirst | textual
	switch key {
	case "sh":
		return program{sh, "-o= +o= -O= +O= --rcfile= --init-file= -n|--dry-run", optionsFirst | plusOptions, 0}
	case "fish":
		return program{sh, "-c|--command= -n|--dry-run", optionsFirst, 0}
	case "pwsh", "powershell":
		return program{pwsh, "", noOptions | textual, 0}
	case "sudo", "run0", "pkexec":
		return program{sudo, "-u|--user= -g|--group= -C= -D|--chdir= -p|--prompt= -R= -r= -t= -T= -U= --host= " +
			"-l|--list|-h|--help -s|-i|--login|--shell -e|--edit", wrapper, 0}
	case "doas":
		return program{sudo, "-u= -C|--help= -s|--shell", wrapper, 0}
	case "su", "runuser":
		return program{su, help + "-c|--command= -s|--shell= -g= -u|--user=", textual, 0}
	case "env":
		return program{env, "-i|--ignore-environment -u|--unset= -C|--chdir= -S|--split-string= -P=", wrapper, 0}
	case "exec":
		return program{runs, "-a=", wrapper, 0}
	case "nohup", "setsid", "busybox", "toybox", "unbuffer", "chronic", "torsocks", "proxychains", "proxychains4", "fakeroot",
		"catchsegv", "cross-env", "go tool", "command", "eatmydata", "unshare", "systemd-inhibit", "firejail", "valgrind", "ssh-agent", "shx", "sail",
		"poetry run", "pipenv run", "pdm run", "hatch run", "rye run", "pixi run", "bundle exec", "rbenv exec", "pyenv exec",
		"asdf exec", "devbox run", "git bisect run", "guardrails run", "guardrails attest", "xcrun", "arch":
		return program{runs, "", wrapper, 0}
	case "rtk":
		return program{rtk, "", wrapper, 0}
	case "time":
		return program{runs, "-f|--format= -o|--output=", wrapper, 0}
	case "nice", "ionice":
		return program{runs, "-n|--adjustment= -c|--class=", wrapper, 0}
	case "stdbuf":
		return program{runs, "-i= -o= -e=", wrapper, 0}
	case "caffeinate":
		return program{runs, "-t= -w=", wrapper, 0}
	case "strace", "ltrace":
		return program{runs, "-e= -o= -p= -s= -u= -E=", wrapper, 0}
	case "sshpass":
		return program{runs, "-p= -f= -d= -P=", wrapper, 0}
	case "xvfb-run", "systemd-run":
		return program{runs, "-s|--server-args= -n= -u|--unit= -p|--property= -E|--setenv=", wrapper, 0}
	case "nsenter":
		return program{runs, "-t|--target= -S= -G=", wrapper, 0}
	case "at", "batch":
		return program{runsInput, "", textual, 0}
	case "wsl":
		return program{runs, "-d|--distribution= -u|--user= --cd|--chdir=", wrapper, 0}
	case "timeout":
		return program{runs, "-k|--kill-after= -s|--signal=", wrapper, 1}
	case "flock":
		return program{runs, "-w|--wait|--timeout= -E= -c|--command=", wrapper, 1}
	case "taskset", "chrt", "repeat", "setarch", "gosu", "su-exec", "ip netns exec":
		return program{runs, "", wrapper, 1}
	case "script", "sg":
		return program{runs, "-c|--command=", wrapper, 1}
	case "chroot":
		return program{chroot, "", wrapper, 1}
	case "direnv exec":
		return program{runsWithSecrets, "", wrapper, 1}
	case "dotenv", "dotenvx run", "doppler run", "infisical run", "railway run":
		return program{runsWithSecrets, "-e|-f|--env-file= -p|--project= -c|--config= --env=", wrapper, 0}
	case "mise exec", "mise x", "aws-vault exec":
		return program{runsAfterDashes, "-c|--command=", textual, 0}
	case "nix":
		return program{nix, "", noOptions | textual, 0}
	case "nix-shell":
		return program{runsAfterDashes, "--run|--command=", textual, 0}
	case "uv run", "conda run", "mamba run", "micromamba run":
		return program{runs, "--with= -p|--python= --project= --directory|--cwd|--chdir= --env-file= --extra= --group= --package= -n|--name=", wrapper, 0}
	case "npx", "bunx", "pnpx", "uvx", "npm exec", "npm x", "npm dlx", "pipx run":
		return program{runsPackage, "-p|--package= -c|--call|--command= --from= --with= --python=", wrapper, 0}
	case "go run":
		return program{launches, "--tags= --ldflags= -C=", wrapper | singleDash, 0}
	case "php":
		return program{launches, "-d= -r=", optionsFirst, 0}
	case "watch", "entr":
		return program{runsJoined, help + "-n|--interval=", wrapper, 0}
	case "concurrently", "hyperfine":
		return program{runsEach, "-n|--names= -c= -w|--warmup= -r|--runs=", textual, 0}
	case "xargs":
		return program{xargs, "-I|-J|--replace= -i|--replace? -n|-L|--max-args= -P|--max-procs= -s= -E= -d|--delimiter= " +
			"-a|--arg-file= -0|--null", wrapper, 0}
	case "parallel":
		return program{parallel, "-j|-P|--jobs= -n= -N= --halt= --joblog= --colsep= --dryrun|--dry-run", wrapper, 0}
	case "tmux new", "tmux new-session", "tmux new-window", "tmux split-window", "tmux send-keys", "tmux send":
		return program{tmux, "-s= -t= -n= -c= -e= -x= -y=", wrapper, 0}
	case "screen":
		return program{runs, "-S= -c= -p= -X|--help", wrapper, 0}
	case "ssh", "mosh", "autossh":
		return program{ssh, "-B= -b= -c= -D= -E= -e= -F= -I= -i= -J= -L= -l= -m= -M? -O= -o= -p= -Q= -R= -S= -W= -w= -G|--help", wrapper, 1}
	case "gcloud compute ssh", "vagrant ssh", "fly ssh", "flyctl ssh":
		return program{ssh, "-c|-C|--command=", textual, 1}
	case "docker exec", "docker run", "docker container exec", "docker container run", "docker compose exec", "docker compose run":
		return program{containerExec, containers, wrapper, 1}
	case "kubectl exec", "kubectl run", "lxc exec", "incus exec", "multipass exec":
		return program{containerExec, "-c|--container= --image=", textual, 1}
	case "python":
		return program{interpreter, help + "-c|--eval= -m|--module -W= -X=", optionsFirst, 0}
	case "node", "deno eval":
		return program{interpreter, help + "-e|--eval= -p|--print -r|--require= --import= --input-type=", optionsFirst, 0}
	case "ruby":
		return program{interpreter, "-e|--eval= -r= -I= -i|--in-place? -C|--chdir= -c|--dry-run", optionsFirst, 0}
	case "perl":
		return program{interpreter, "-e|-E|--eval= -M? -m? -I= -i|--in-place? -F? -c|--dry-run", optionsFirst, 0}
	case "osascript":
		return program{osascript, "-e= -l=", textual, 0}
	}
	return program{}
}

// textRow holds the programs that print, read or look things up.
func textRow(key string) program {
	switch key {
	case "echo", "print":
		return program{echo, "", noOptions | textual, 0}
	case "printf":
		return program{printf, "", noOptions | textual, 0}
	case "yes":
		return program{yesProgram, "", textual, 0}
	case ":", "true", "false", "sleep", "wait", "alias", "umask", "hash":
		return program{silent, "", noOptions | textual, 0}
	case "read":
		return program{silent, "-a= -d= -i= -n= -N= -p= -u=", textual, 0}
	case "which", "type":
		return program{which, "", textual, 0}
	case "man", "whereis", "whatis", "apropos", "info", "tldr", "help", "date":
		return program{nil, "", textual, 0}
	case "cat", "tac", "uniq", "bat", "batcat", "less", "more", "nl", "pv":
		return program{passes, "", textual, 0}
	case "sort":
		return program{passes, "-k= -t= -o|--output=", textual, 0}
	case "head":
		return program{filters, "-n|--lines= -c|--bytes=", textual, 0}
	case "tail":
		return program{tail, "-n|--lines= -c|--bytes=", textual, 0}
	case "cut":
		return program{cut, "-d|--delimiter= -f|--fields= -c= -b=", textual, 0}
	case "base64", "xxd", "od", "hexdump", "strings", "rev", "fold", "paste", "column", "diff", "envsubst", "view":
		return program{filters, "-w= -o|--output=", textual, 0}
	case "tr":
		return program{translates, "", textual, 0}
	case "wc", "shasum", "sha1sum", "sha256sum", "md5sum":
		return program{digests, "-a=", textual, 0}
	case "grep", "egrep", "fgrep", "zgrep":
		return program{grep, "-e|--regexp|--expression= -f|--file= -m= -A= -B= -C= -d= --include= --exclude= --exclude-dir= " +
			"-q|--quiet -c|--count -l|-L|--files -v|--invert-match", textual, 0}
	case "rg", "ag", "ack":
		return program{grep, "-e|--regexp|--expression= -f|--file= -m|--max-count= -A= -B= -C|--context= -g|--glob= --iglob= " +
			"-t|--type= -T= -r|--replace= -j= -M= --max-depth= -q|--quiet -c|--count -l|--files -v|--invert-match", textual, 0}
	case "sed":
		return program{sed, "-e|--expression= -f|--file= -i|-I|--in-place?", textual, 0}
	case "awk", "mawk":
		return program{awk, "-F= -v= -f|--file= -i|--include=", textual | optionsFirst, 0}
	case "jq", "yq":
		return program{awk, "-f|--file= -i|--inplace --argjson|--arg=", textual, 0}
	case "tee", "sponge":
		return program{tee, "-a|--append", textual, 0}
	case "pbcopy", "xclip", "xsel", "wl-copy", "clip":
		return program{clipboard, "", textual, 0}
	case "pwd":
		return program{pwd, "", textual, 0}
	case "whoami", "logname", "id":
		return program{whoami, "", textual, 0}
	case "getent":
		return program{getent, "", textual, 0}
	case "printenv":
		return program{printenv, "", textual, 0}
	case "dirname":
		return program{dirname, "", textual, 0}
	case "basename":
		return program{basename, "", textual, 0}
	case "realpath", "readlink":
		return program{realpath, "-e|-m|--canonicalize|-f", textual, 0}
	case "mktemp":
		return program{mktemp, "-p|--tmpdir=", textual, 0}
	case "ls":
		return program{ls, "-a|-A|--almost-all|--all -d|--directory", 0, 0}
	}
	return program{}
}

// fileRow holds the programs that change files and disks.
func fileRow(key string) program {
	const (
		gnu      = abbreviates | textual
		transfer = "-t|--target-directory= -T|--no-target-directory -S|--suffix= "
	)
	switch key {
	case "rmdir":
		return program{rmdir, "", textual, 0}
	case "rm", "unlink", "srm":
		return program{rm, "-r|-R|--recursive", gnu, 0}
	case "rimraf", "del-cli":
		return program{removesTrees, help, textual | launched, 0}
	case "trash", "trash-put", "gio trash":
		return program{trash, "", textual, 0}
	case "touch", "fallocate":
		return program{writes, "-d|--date= -r|--reference= -t= -s|--size= -l|--length= -o=", textual, 0}
	case "vi", "vim", "nvim", "nano", "ed", "ex", "emacs", "sudoedit":
		return program{writes, "-c= -u= -S= -R|--help", textual | plusOptions, 0}
	case "mkdir":
		return program{mkdir, "-m|--mode=", 0, 0}
	case "cp", "ditto":
		return program{cp, transfer, 0, 0}
	case "install":
		return program{cp, transfer + "-m|--mode= -o|--owner= -g|--group= -d|--directory", 0, 0}
	case "mv", "git mv":
		return program{mv, transfer, 0, 0}
	case "ln":
		return program{ln, transfer + "-s|--symbolic -n|-h|--no-target-directory", 0, 0}
	case "dd", "dcfldd", "dc3dd":
		return program{dd, "", textual, 0}
	case "shred", "truncate":
		return program{wipes, "-n|--iterations= -s|--size= -r|--reference= -u|--remove --random-source=", gnu, 0}
	case "chmod":
		return program{chmod, "-R|--recursive --reference=", gnu, 0}
	case "chown", "chgrp":
		return program{chown, "-R|--recursive --reference= --from=", gnu, 0}
	case "find":
		return program{find, "", noOptions | textual, 0}
	case "fd", "fdfind":
		return program{fd, "", noOptions | textual, 0}
	case "fd options":
		return program{nil, "-e|--extension|-S|--size|--changed-before|--changed-within|--filter= -t|--type= -d|--max-depth= -E|--exclude=", 0, 0}
	case "rsync":
		return program{rsync, "-n|--list-only|--dry-run -e|--rsh= -f|--filter= -C|--cvs-exclude --exclude= --include= --exclude-from= " +
			"--include-from= --files-from= --chmod= --chown= --rsync-path= --link-dest= --backup-dir= --log-file= --bwlimit= --timeout= " +
			"--del|--delete-before|--delete-during|--delete-delay|--delete-after|--delete-excluded|--delete", 0, 0}
	case "scp":
		return program{rsync, "-P= -i= -o= -F= -J= -l= -c= -S=", 0, 0}
	case "tar":
		return program{tar, "-c|--create -x|--extract -f|--file= -C|--directory= -T= -X= --exclude=", 0, 0}
	case "gzip", "bzip2", "xz":
		return program{compresses, "-k|-c|--stdout|-l|-t|--keep -r|--recursive -T=", 0, 0}
	case "go build":
		return program{converts, "-o|--output= --tags= --ldflags=", singleDash | optionsFirst, 0}
	case "openssl":
		return program{converts, "--in= --out|--output=", singleDash, 0}
	case "unzip":
		return program{unzip, "-d=", 0, 0}
	case "curl":
		return program{curl, "-o|--output= --output-dir= -O|--remote-name -T|--upload-file= -H|--header= -X|--request= -u|--user= -A= -b= " +
			"-d|-F|--form|--json|--data-binary|--data= --data-raw= -c= -e= -m|--max-time= -w|--write-out= -x= -K= -D= --proto= --retry=", textual, 0}
	case "wget":
		return program{wget, "-O|--output-document= -P|--directory-prefix= -o= -t= -T= -U= --header=", textual, 0}
	case "apply_patch", "applypatch":
		return program{applyPatch, "", noOptions | textual, 0}
	case "patch":
		return program{unifiedDiff, "-p= -i|--input= -d|--directory|--chdir= -o=", 0, 0}
	case "git apply":
		return program{unifiedDiff, "-p= --check|--stat|--numstat|--cached|--dry-run", 0, 0}
	case "mke2fs":
		return program{formats, "-t= -L= -V|--version -n|--dry-run", textual, 0}
	case "mkfs", "mkswap", "mkdosfs", "mkntfs", "blkdiscard", "pvcreate", "pvremove", "cfdisk", "cgdisk", "nwipe",
		"nvme format", "nvme sanitize", "nvme write-zeroes", "zpool create", "zpool labelclear", "cryptsetup luksFormat",
		"cryptsetup erase", "cryptsetup luksErase", "cryptsetup reencrypt", "lvremove", "growpart":
		return program{formats, help + "-t|--type= -L= -V|--version", textual, 0}
	case "fdisk", "gdisk":
		return program{formats, "-l|--list|-x|--list-details|-s|--getsz|-h|--help", textual, 0}
	case "sfdisk":
		return program{formats, "-l|--list|-d|--dump|-J|--json|-F|--list-free|-s|--show-size|-V|--verify|-g|-h|--help " +
			"-n|--no-act|--dry-run", textual, 0}
	case "sgdisk":
		return program{formatsIfAsked, "-Z|--zap-all|-z|--zap|-o|--clear|-g|--mbrtogpt|-G|-e|--write -P|--pretend|--dry-run " +
			"-n|--new|-N|--largest-new|-d|--delete|-t|--typecode|-c|--change-name|-l|--load-backup|-R|--replicate|--write= -b= -i=", textual, 0}
	case "wipefs":
		return program{formatsIfAsked, help + "-a|--all|--write -o|--offset|--write= -t|--types= -n|--no-act|--dry-run", textual, 0}
	case "badblocks":
		return program{formatsIfAsked, "-w|--write", textual, 0}
	case "mdadm":
		return program{formatsIfAsked, "-C|--create|--zero-superblock|--write", textual, 0}
	case "hdparm":
		return program{formatsIfAsked, "--security-erase|--security-erase-enhanced|--write-sector|--write=", textual, 0}
	case "parted":
		return program{parted, "-l|--list|-h|--help -a|--align=", textual, 0}
	case "ddrescue", "bmaptool copy":
		return program{writesImage, "-b= -r= --bmap=", 0, 1}
	case "qemu-img convert":
		return program{writesImage, "-f= -O= -o=", 0, 1}
	case "asr":
		return program{writesImage, "-s|--source= -t|--target=", 0, 0}
	case "diskutil":
		return program{diskutil, "", noOptions | textual, 0}
	}
	return program{}
}

// toolRow holds git, gh, package managers, password managers and the guard.
func toolRow(key string) program {
	const gitSub = abbreviates | textual
	switch key {
	case "git":
		return program{nil, "-C|--chdir= -c|--config= --git-dir= --work-tree= --namespace= --config-env=", subcommands | leadingGlobals, 0}
	case "git push":
		return program{gitPush, help + "-f|--force --force-with-lease? --force-if-includes --follow-tags -d|--delete --mirror --prune " +
			"--progress --porcelain -n|--dry-run -u|--set-upstream -o|--push-option= --repo= --receive-pack|--exec=", gitSub, 0}
	case "git commit", "git tag", "git merge", "git notes":
		return program{nil, "-m|--message= -F|--file=", textual, 0}
	case "git log", "git grep", "git show", "git diff", "git status", "git add":
		return program{nil, "", optionsFirst | textual, 0}
	case "git config":
		return program{gitConfig, "", textual, 0}
	case "git gc":
		return program{gitGC, help + "--prune?", gitSub, 0}
	case "git reflog", "git prune":
		return program{nil, help + "-n|--dry-run --expire= --expire-unreachable=", textual, 0}
	case "git rev-parse":
		return program{gitRevParse, "--absolute-git-dir|--git-dir", optionsFirst | textual, 0}
	case "git rm":
		return program{gitRm, help + "-f|--force -n|--dry-run", textual, 0}
	case "git checkout":
		return program{gitCheckout, help + "-f|--force -b|-B|--orphan|--branch= --conflict=", textual, 0}
	case "git restore":
		return program{gitCheckout, help + "-S|--staged -W|--worktree -s|--source=", textual, 0}
	case "git clean":
		return program{gitClean, help + "-f|--force -n|--dry-run -e|--exclude=", gitSub, 0}
	case "git reset", "git switch", "git worktree", "git stash":
		return program{nil, help + "-f|--force --hard -m|--message=", gitSub, 0}
	case "git rebase", "git filter-branch":
		return program{gitRebase, "-x|--tree-filter|--index-filter|--exec=", textual, 0}
	case "git submodule foreach":
		return program{gitForeach, "", optionsFirst | textual, 0}
	case "gh":
		return program{nil, help + "-R|--repo= -t|--title= -b|--body= -n|--notes= -q|--jq= --json= --visibility= -d|--description?", subcommands | textual, 0}
	case "gh api":
		return program{nil, "-X|--method= -f|--raw-field= -F|--field= -H|--header= --input= --hostname=", textual, 0}
	case "gh auth", "gh config":
		return program{ghAuth, "-h|--hostname|--host= -u|--user= -t|--show-token", textual, 0}
	case "brew", "apt", "apt-get", "aptitude", "dnf", "yum", "zypper", "snap", "flatpak", "apk", "port", "winget", "choco", "scoop", "mas":
		return program{uninstalls, help + "-s|--simulate|--just-print|--dry-run -o=", subcommands, 0}
	case "pacman", "yay", "paru":
		return program{uninstalls, "-R|--remove -p|--print|--dry-run", textual, 0}
	case "dpkg", "rpm":
		return program{uninstalls, "-r|-P|--purge|-e|--erase|--remove", textual, 0}
	case "cargo", "pipx":
		return program{uninstalls, help + "-n|--dry-run -p|--package= --manifest-path=", subcommands | plusOptions, 0}
	case "npm":
		return program{nodeManager, help + "-g|--global -F|--filter= --workspace= --prefix|-C|--dir|--cwd= --registry= -e|--eval=", subcommands, 0}
	case "bw", "bws", "lpass", "rbw", "nordpass", "keepassxc-cli", "pass":
		return program{nil, help + "-v|-V|--version", subcommands, 0}
	case "op":
		return program{nil, help + "-v|--version --account= --session= --config= --format= --encoding=", subcommands, 0}
	case "security":
		return program{nil, help + "-p=", subcommands, 0}
	case "gpg", "gpg2":
		return program{nil, help + "--export --export-secret-keys --export-secret-subkeys --export-ssh-key -o|--output=", abbreviates | normalised, 0}
	case "open", "xdg-open", "gtk-launch", "start":
		return program{open, "-a|-b|--app=", 0, 0}
	case "1password", "1Password", "bitwarden", "keepassxc", "lastpass":
		return program{application, help, 0, 0}
	case "guardrails":
		return program{nil, help, subcommands | launched | textual, 0}
	case "mage":
		return program{nil, help + "-l|--help -d= -w= -t= --dryrun|--dry-run", subcommands | singleDash | launched, 0}
	case "prisma", "drizzle-kit", "typeorm", "sequelize", "sequelize-cli", "lerna", "changeset", "vsce", "jsr", "twine", "alembic",
		"manage.py", "django-admin", "artisan", "rails":
		return program{nil, help, subcommands | launched, 0}
	case "rake":
		return program{nil, help + "-n|--dry-run -T|-D|--help", subcommands, 0}
	case "go", "uv", "poetry", "pipenv", "pdm", "hatch", "rye", "pixi", "bundle", "rbenv", "pyenv", "asdf", "devbox", "direnv", "dotenvx",
		"doppler", "infisical", "railway", "mise", "aws-vault", "conda", "mamba", "micromamba", "vagrant", "deno", "gio", "nvme",
		"zpool", "cryptsetup", "gem", "git bisect", "git submodule", "docker container", "gcloud compute", "ip", "ip netns",
		"lxc", "incus", "multipass", "qemu-img", "bmaptool", "clickhouse", "mc":
		return program{nil, help, subcommands, 0}
	case "tmux":
		return program{nil, "-L= -S= -f=", subcommands | leadingGlobals, 0}
	}
	return program{}
}

// cloudRow holds container, cloud and database tools.
func cloudRow(key string) program {
	switch key {
	case "docker":
		return program{nil, "-H|--host|-c|--context= --config= -l|--log-level=", subcommands | leadingGlobals, 0}
	case "docker compose":
		return program{nil, "-f|--file= -p|--project-name= --profile= --env-file= --project-directory=", subcommands | leadingGlobals, 0}
	case "docker compose down":
		return program{nil, help + "-v|--volumes -t|--timeout= --rmi=", textual, 0}
	case "kubectl", "helm":
		return program{nil, help + "-n|--namespace= --context|--kube-context= --kubeconfig= --cluster= --user= --as= -s|--server= " +
			"-f|-k|--kustomize|--filename= -l|--selector= -o|--output= -A|--all-namespaces --grace-period= --timeout=", subcommands, 0}
	case "terraform", "tofu", "terragrunt":
		return program{terraform, help + "--non-interactive|--terragrunt-non-interactive|--auto-approve --var= --var-file= " +
			"--target= --out= --chdir=", subcommands | singleDash, 0}
	case "pulumi":
		return program{pulumi, help + "-y|-f|--skip-preview|--yes -s|--stack= -C|--cwd= --preview-only|--dry-run -t|--target=", subcommands, 0}
	case "aws":
		return program{nil, "--profile= --region= --endpoint-url= --output= --query= --color= --dryrun|--generate-cli-skeleton|--dry-run", subcommands, 0}
	case "gcloud":
		return program{nil, help + "--project= --account= --configuration= --format= --zone= --region= --verbosity= " +
			"--impersonate-service-account=", subcommands, 0}
	case "aws s3", "gcloud storage":
		return program{nil, "", subcommands, 0}
	case "gsutil", "s3cmd":
		return program{nil, "-o= -h= -u= -i= -c=", subcommands, 0}
	case "aws s3 rm", "aws s3 rb", "gcloud storage rm", "gsutil rm", "gsutil rb", "s3cmd rb", "s3cmd rm", "s3cmd del", "mc rb":
		return program{bucketRemoval, "-r|-R|--recursive --include= --exclude=", textual, 0}
	case "bq":
		return program{nil, "--project_id= --location=", subcommands, 0}
	case "bq rm":
		return program{bigQueryRemoval, "-d|--dataset -t|--table", textual, 0}
	case "az", "eksctl", "kops", "doctl", "atlas", "fly", "flyctl", "heroku", "neonctl", "pscale", "turso":
		return program{nil, help + "--subscription= --profile= --region= --context= -a|--app= -o|--output=", subcommands, 0}
	case "supabase", "vercel", "wrangler", "firebase":
		return program{nil, help + "--project= --workdir= -c|--config=", subcommands | launched, 0}
	case "psql":
		return program{sqlClient, "-c|--command= -f|--file= -h|--host= -d|--dbname= -p|--port= -U|--username= -v|--set= -o= -P= -F=", textual, 0}
	case "mysql", "cqlsh":
		return program{sqlClient, "-e|--execute|--command= -h|--login-path|--host= -P|--port= -u|--user= -p|--password? -D|--database= -S|--socket=", textual, 0}
	case "sqlcmd":
		return program{sqlClient, "-Q|-q|--command= -i|--file= -S|--host= -U= -P= -d=", textual, 0}
	case "clickhouse-client", "clickhouse client", "cockroach":
		return program{sqlClient, "-q|--query|-e|--execute|--command= -h|--host= --url|--dbname= -u|--user= --port=", textual, 0}
	case "sqlite3", "duckdb":
		return program{sqlClient, "-c|--cmd|--command= --separator= --init|--file=", singleDash, 1}
	case "dropdb":
		return program{dropdb, "-h|--host= -p|--port= -U|--username= --maintenance-db|--dbname=", textual, 0}
	case "mysqladmin":
		return program{dropdb, "-h|--host= -P|--port= -u|--user= -p|--password? -S|--socket=", textual, 0}
	case "mongo", "mongosh":
		return program{mongo, help + "--eval= --host= --port= -u|--username= -p|--password= --authenticationDatabase=", textual, 0}
	case "redis-cli", "valkey-cli":
		return program{redis, "-h|--host= -u|--dbname= -p= -a= -n= -s= --user= --pass=", textual, 0}
	}
	return program{}
}
