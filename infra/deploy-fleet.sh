#!/bin/sh
# Builds once, then deploys or upgrades each environment of ./samconfig.toml, or
# only those named. One organization's failure does not hold up the others.
set -euf

config=$PWD/samconfig.toml
refuse() {
	echo "deploy-fleet: $*" >&2
	exit 2
}

[ -f "$config" ] || refuse "there is no samconfig.toml here; start from infra/samconfig.toml"
known=$(sed -n 's/^[[:space:]]*\[\([A-Za-z0-9_-]*\)\.deploy\.parameters\].*/\1/p' "$config")
[ -n "$known" ] || refuse "samconfig.toml has no [NAME.deploy.parameters] section"

tables='' organizations=''
for name in ${*:-$known}; do
	echo "$known" | grep -qxF -- "$name" || refuse "samconfig.toml has no [$name.deploy.parameters] section"
	case $name in
	fleet | fleet-*) tables="$tables $name" ;;
	*) organizations="$organizations $name" ;;
	esac
done

deploy() {
	echo "=== $1"
	sam deploy --config-file "$config" --config-env "$1" --template-file "$2" \
		--capabilities CAPABILITY_IAM --no-confirm-changeset --no-fail-on-empty-changeset
}

sam build
for name in $tables; do
	deploy "$name" infra/fleet.yaml
done
failed=''
for name in $organizations; do
	deploy "$name" .aws-sam/build/template.yaml || failed="$failed $name"
done
if [ -n "$failed" ]; then
	echo "deploy-fleet: failed:$failed. To try those again: make deploy-fleet ORGS='${failed# }'" >&2
	exit 1
fi
