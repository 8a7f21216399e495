# shellcheck shell=bash disable=SC2154
# Shared by the scripts at the top of the checkout, which set $root.

# shellcheck source=config/java.sh
source "$root/config/java.sh"

find_maven() {
  command -v mvn >/dev/null || fail "Cannot find mvn, which builds Penstock: install Maven 3.8 or newer."
  # A build is over before the JVM's full compiler has paid for itself. The user's own options come last, and win.
  local options="-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
  [[ ${MAVEN_OPTS:-} =~ -XX:\+Use[A-Za-z0-9]+GC ]] || options+=" -XX:+UseParallelGC"
  export MAVEN_OPTS="$options ${MAVEN_OPTS:-}"
}

# Runs Maven, and shows its output only if it fails.
build_quietly() {
  find_maven
  local output
  output=$(cd "$root" && mvn --batch-mode --quiet "$@" 2>&1 </dev/null) ||
    fail "$output"$'\n'"Cannot build Penstock: Maven's output above says why."
}
