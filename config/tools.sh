# shellcheck shell=bash disable=SC2154
# Shared by the scripts at the top of the checkout, which set $root.

fail() {
  echo "$1" >&2
  exit 2
}

# Sets $java and $java_major.
find_java() {
  java=$(command -v "${JAVA_HOME:+$JAVA_HOME/bin/}java") ||
    fail "Cannot find java${JAVA_HOME:+ in $JAVA_HOME/bin}: install JDK 17 or newer, or point JAVA_HOME at one."
  # Reading the JDK's release file is much quicker than starting a JVM to ask.
  local release pattern='(JAVA_VERSION=|version )"(1\.)?([0-9]+)'
  release=$(cat "$(dirname "$(readlink -f "$java" 2>/dev/null)")/../release" 2>/dev/null) || true
  [[ $release =~ $pattern || $("$java" -version 2>&1) =~ $pattern ]] ||
    fail "Cannot run $java: install JDK 17 or newer, or point JAVA_HOME at one."
  java_major=${BASH_REMATCH[3]}
  ((java_major >= 17)) ||
    fail "Cannot run on Java $java_major: install JDK 17 or newer, or point JAVA_HOME at one."
}

find_maven() {
  command -v mvn >/dev/null || fail "Cannot find mvn, which builds Penstock: install Maven 3.8 or newer."
}

# Runs Maven, and shows its output only if it fails.
build_quietly() {
  find_maven
  local output
  output=$(cd "$root" && mvn --batch-mode --quiet "$@" 2>&1 </dev/null) ||
    fail "$output"$'\n'"Cannot build Penstock: Maven's output above says why."
}
