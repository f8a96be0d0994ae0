# shellcheck shell=bash
# What the tests and the benchmark of the exporter share.
# shellcheck source=test/lib/host.sh
. "$(dirname "${BASH_SOURCE[0]}")/host.sh"

# start_exporter OPTION...: on a free port of loopback. Sets ADDRESS, and STARTED as `start` does.
start_exporter() {
	need_feature http
	rm -f exporter.log
	start numatop serve --listen 127.0.0.1:0 "$@" 2>exporter.log
	wait_for grep -q '^numatop: serving' exporter.log
	ADDRESS=$(sed -n 's|^numatop: serving http://\(.*\)/metrics$|\1|p' exporter.log)
}

# fetch CURL_ARGUMENT...
fetch() {
	curl -sS --noproxy '*' --max-time 60 "$@"
}

# scrape_shows REGEX: also leaves the scrape in the file `metrics`.
scrape_shows() {
	fetch -f -o metrics "http://$ADDRESS/metrics" && grep -aqE -- "$1" metrics
}

# value_of SERIES: in the file `metrics`.
value_of() {
	grep -aF -- "$1 " metrics | grep -av '^#' | awk '{ print $NF }'
}
