# The install tests run offline. This puts what they need into npm's cache.
set -e
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
npm install --silent --prefix "$folder" "git+file://$PWD"
