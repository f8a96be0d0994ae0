#compdef numatop
# zsh completion for numatop. It is installed as _numatop.

# The keys depend on the view, and numatop lists them when it refuses one.
_numatop_sort_keys() {
	local view=${${opt_args[--view]:-processes}%%,*} refusal
	local -a files keys expl

	[[ $command != diff ]] || files=(before after)
	refusal=$(${~program} $command $files --view $view --sort '' 2>&1)
	[[ $refusal = *' expected one of '* ]] || return
	keys=(${(s:, :)refusal##* expected one of })
	_wanted keys expl key compadd -a keys
}

_numatop_cgroups() {
	compset -P / || IPREFIX+=/
	_path_files -/ -W /sys/fs/cgroup
}

_numatop() {
	local command=watch program=$words[1]
	local -i dashes=$words[(i)--]
	local -a subcommands=(
		'report:print tables'
		'record:write a recording'
		'replay:watch a recording or perf.data'
		'diff:compare two recordings'
		'serve:export to Prometheus'
		'doctor:say what can be measured here'
	)
	local -a views=(processes threads nodes placement areas variables levels matrix node_matrix
		latency histogram functions chains lines offsets bandwidth l3 groups advice dram
		balancing devices group_balancing group_areas group_functions group_matrix objects)
	local -a formats=(text json csv folded html)

	if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
		_describe command subcommands
		return
	fi
	(( ! ${${(@)subcommands%%:*}[(Ie)$words[2]]} )) || command=$words[2]
	if [[ $command = (report|record) ]] && ((dashes < CURRENT)); then
		shift $dashes words
		((CURRENT -= dashes))
		_normal
		return
	fi
	case $command in
	diff) views=(processes bandwidth l3 objects) formats=(text json csv) ;;
	doctor) formats=(text json) ;;
	esac

	local -a scope=(
		'-p+[only these processes]:process:_sequence _pids'
		'-u+[only the processes of this user]:user:_users'
		'--cgroup=[only processes in or under this cgroup]:cgroup:_numatop_cgroups'
		'--filter=[only processes with this in their name or command line]:text: '
	) run=(
		'-t+[stop after this long]:seconds: '
		'-n+[stop after this many intervals]:count: '
		'--interval=[the length of an interval]:seconds: '
		'-f+[write a log]:file:_files'
		'-l+[how much to log]:level:((0\:nothing 1\:events 2\:intervals))'
	) measure=(
		'-s+[how exactly to count]:level:(low normal high)'
		'--descendants[with -p, follow their descendants too]'
		'--exact-placement[count every page, even if that makes a process wait]'
		'--isolated-cpus[count on isolated and nohz_full CPUs too]'
		'--sampler=[which memory sampler to use]:sampler:(auto hardware software off)'
		'--min-latency=[sample only loads that take at least this long]:cycles: '
	) tables=(
		"--view=[the tables to print]:view:_sequence compadd - $views"
		'--sort=[sort by this JSON key]:key:_numatop_sort_keys'
		'--top=[print only the first rows of each table]:count: '
	) span=(
		'--from=[start there in the file]:seconds, time of day, or date and time: '
		'--to=[end there in the file]:seconds, time of day, or date and time: '
	) recording=(
		'--event=[the event whose chains to take]:event:(rma lma cycles instructions load store cache)'
		'--objects[follow first touches, and the allocations of a command]'
		'--keep=[record only the newest part]:size: '
	) specs=(
		'-h[print a summary on standard error]'
		'--help[print a summary]'
		'--version[print the version]'
	)
	local dump='-d+[also write the classic dump]:file:_files'
	local format="--format=[the format of the output]:format:($formats)"
	local group='--group-by=[what a group is]:grouping:(cgroup tree name user)'
	local input='-i+[read a recording or perf.data]:file:_files'

	[[ $command = serve ]] || specs+=('-o+[where to write]:file:_files')
	case $command in
	watch) specs+=($scope $run $measure $dump $group) ;;
	report)
		specs+=($scope $run $measure $tables $span $recording $format $group $input
			'--total[print one report, for the whole run]'
			'--record=[also write a recording]:file:_files')
		;;
	record) specs+=($scope $run $measure $recording) ;;
	replay) specs+=($scope $run $span $dump $group ':recording:_files') ;;
	diff)
		specs+=($scope $tables $span $format ':before:_files' ':after:_files'
			'--fail-above=[exit 3 if a remote share rose by more]:points: ')
		;;
	serve)
		specs+=($scope $run $measure $span $group $input
			'--listen=[where to serve]:address and port: '
			'--textfile=[replace this file instead, for node_exporter]:file:_files'
			'--processes=[also export the busiest processes]:count: '
			'--expire=[keep the series of what has vanished this long]:seconds: ')
		;;
	doctor)
		specs+=($format '--sysroot=[read a copy of /proc and /sys]:directory:_files -/'
			'--self-test[check the figures against known traffic]')
		;;
	esac
	if [[ $command != watch ]]; then
		shift words
		((CURRENT--))
	fi
	_arguments : $specs
}

_numatop "$@"
