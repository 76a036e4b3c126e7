module meraki-collector/infra/dashboards

go 1.26.0

require github.com/grafana/grafana-foundation-sdk/go v0.0.22

require github.com/quasilyte/go-ruleguard/dsl v0.3.23
