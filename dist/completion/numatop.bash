# bash completion for numatop. It works with and without the bash-completion package.
# shellcheck shell=bash

# _numatop_options COMMAND
_numatop_options() {
	local scope='-p -u --cgroup --filter' run='-t -n --interval -f -l'
	local measure='-s --descendants --isolated-cpus --exact-placement --sampler --min-latency'
	local tables='--view --sort --top --format' span='--from --to'

	echo -h --help --version
	[ "$1" = serve ] || echo -o
	case $1 in
	watch) echo "$scope $run $measure -d --group-by" ;;
	report)
		echo "$scope $run $measure $tables $span"
		echo --event --group-by --objects --total -i --record --keep
		;;
	record) echo "$scope $run $measure --event --keep --objects" ;;
	replay) echo "$scope $run $span -d --group-by" ;;
	diff) echo "$scope $tables $span --fail-above" ;;
	serve)
		echo "$scope $run $measure $span"
		echo --group-by -i --listen --textfile --processes --expire
		;;
	doctor) echo --format --sysroot --self-test ;;
	esac
}

# The helpers below read and set the variables of _numatop.

_numatop_offer() {
	local word

	for word in "$@"; do
		[[ $word != "$current"* ]] || COMPREPLY+=("$word")
	done
}

# Completes the last item of a list with commas, and offers none twice.
_numatop_offer_item() {
	local head=${current%"${current##*,}"} item

	for item in "$@"; do
		[[ ,$head = *,"$item",* ]] || _numatop_offer "$head$item"
	done
}

# Readline's own completion of paths knows quotes, ~ and variables.
_numatop_offer_paths() {
	compopt -o "${1:-default}"
}

_numatop_offer_cgroups() {
	local root=/sys/fs/cgroup path

	compopt -o nospace -o filenames
	while IFS= read -r path; do
		COMPREPLY+=("${path#"$root"}/")
	done < <(compgen -d -- "$root/${current#/}")
}

# The keys depend on the view, and numatop lists them when it refuses one.
_numatop_sort_keys() {
	local files=()

	[ "$command" != diff ] || files=(before after)
	"${words[0]/#\~/$HOME}" "$command" "${files[@]}" --view "${view%%,*}" --sort '' 2>&1 |
		sed -n 's/,//g; s/.* expected one of //p'
}

# _numatop_offer_value OPTION: fails if the option takes no value.
# shellcheck disable=SC2046 # the lists are to be split
_numatop_offer_value() {
	case $command$1 in
	*[a-z]-s) _numatop_offer low normal high ;;
	*[a-z]-l) _numatop_offer 0 1 2 ;;
	*[a-z]-p) _numatop_offer_item $(cd /proc && compgen -G '[0-9]*') ;;
	*[a-z]-u) _numatop_offer $(compgen -u) ;;
	*[a-z]-[dfio] | *--record | *--textfile) _numatop_offer_paths ;;
	*--sysroot) _numatop_offer_paths dirnames ;;
	*--cgroup) _numatop_offer_cgroups ;;
	*--sampler) _numatop_offer auto hardware software off ;;
	*--event) _numatop_offer rma lma cycles instructions load store cache ;;
	*--group-by) _numatop_offer cgroup tree name user ;;
	*--sort) _numatop_offer $(_numatop_sort_keys) ;;
	doctor--format) _numatop_offer text json ;;
	diff--format) _numatop_offer text json csv ;;
	*--format) _numatop_offer text json csv folded html ;;
	diff--view) _numatop_offer_item processes bandwidth l3 objects ;;
	*--view)
		_numatop_offer_item processes threads nodes placement areas variables levels matrix \
			node_matrix latency histogram functions chains lines offsets bandwidth l3 \
			groups advice dram balancing devices group_balancing group_areas \
			group_functions group_matrix objects
		;;
	*[a-z]-[tn] | *--interval | *--filter | *--min-latency | *--top | *--from | *--to) ;;
	*--keep | *--fail-above | *--listen | *--processes | *--expire) ;;
	*) return 1 ;;
	esac
}

# _numatop_offer_program INDEX: for the command line that starts at that word.
_numatop_offer_program() {
	if declare -F _command_offset >/dev/null; then
		_command_offset "$1"
	elif (($1 == COMP_CWORD)); then
		compopt -o filenames
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
	else
		_numatop_offer_paths
	fi
}

_numatop() {
	local commands='report record replay diff serve doctor' command=watch view=processes
	local current=$2 words=() i IFS=$' \t\n'

	COMPREPLY=()
	[[ $COMP_CWORD = 1 || " $commands " != *" ${COMP_WORDS[1]} "* ]] || command=${COMP_WORDS[1]}
	# Readline makes three words of --view=nodes, and they mean the same without the middle one.
	for ((i = 0; i < COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} = -- && $command =~ ^(report|record)$ ]]; then
			_numatop_offer_program $((i + 1))
			return
		fi
		[[ ${COMP_WORDS[i]} != = ]] || continue
		((i == 0)) || [[ ${words[-1]} != --view ]] || view=${COMP_WORDS[i]}
		words+=("${COMP_WORDS[i]}")
	done

	[[ ${words[-1]} = -* ]] && _numatop_offer_value "${words[-1]}" && return
	# shellcheck disable=SC2046,SC2086
	if [[ $current != -* && $COMP_CWORD = 1 ]]; then
		_numatop_offer $commands
	elif [[ $current != -* && $command =~ ^(replay|diff)$ ]]; then
		_numatop_offer_paths
	else
		_numatop_offer $(_numatop_options "$command")
	fi
}

complete -F _numatop numatop
