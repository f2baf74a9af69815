# shellcheck shell=bash
# Installs the tools that .ci/run needs. Source it.

golangci_version=2.16.0
golangci_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/satchel-ci/golangci-lint-$golangci_version
export PATH=$golangci_prefix/bin:$PATH
# The linter's cache holds absolute paths, so one that is shared reports another checkout's files, unfiltered.
export GOLANGCI_LINT_CACHE=$PWD/.cache/golangci-lint

# The linter is built here, because it cannot read code for a newer Go than the one that built it.
install_golangci_lint() {
  if [[ ! -x $golangci_prefix/bin/golangci-lint ]]; then
    GOBIN=$golangci_prefix/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
  fi
}

install_chromium() {
  if [[ -n ${CHROMIUM:-} ]] || command -v chromium >/dev/null; then
    return
  fi
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends chromium
}
