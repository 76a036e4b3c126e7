# Generated from the code by `make generate`.
#
# Optional. These give back, under their old names, the series that CARDINALITY__SERIES=lean
# leaves out, but for zeros. Recorded series count towards a receiver's limits and bill
# like any others, so keep only the rules that your queries need. Each works alone.
#
# They record nothing for a collector that sends these series itself. Load them once an
# upgrade to lean has ended the old series, which takes one round of the port groups.
groups:
  - name: meraki-lean
    interval: 1m
    rules:
      - record: meraki_ms_port_packets_count
        expr: |
          (meraki_ms_port_packets_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_count{direction="recv"})
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
        labels: {direction: "total"}
      - record: meraki_ms_port_packets_rate
        expr: |
          ((meraki_ms_port_packets_count or label_replace(meraki_ms_port_packets_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_count{direction="recv"}, "direction", "total", "", "")) / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_broadcast_count
        expr: |
          (meraki_ms_port_packets_broadcast_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_broadcast_count{direction="recv"})
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
        labels: {direction: "total"}
      - record: meraki_ms_port_packets_rate_broadcast
        expr: |
          ((meraki_ms_port_packets_broadcast_count or label_replace(meraki_ms_port_packets_broadcast_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_broadcast_count{direction="recv"}, "direction", "total", "", "")) / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_multicast_count
        expr: |
          (meraki_ms_port_packets_multicast_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_multicast_count{direction="recv"})
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
        labels: {direction: "total"}
      - record: meraki_ms_port_packets_rate_multicast
        expr: |
          ((meraki_ms_port_packets_multicast_count or label_replace(meraki_ms_port_packets_multicast_count{direction="sent"} + ignoring (direction) meraki_ms_port_packets_multicast_count{direction="recv"}, "direction", "total", "", "")) / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_rate_crcerrors
        expr: |
          (meraki_ms_port_packets_crcerrors_count / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_rate_fragments
        expr: |
          (meraki_ms_port_packets_fragments_count / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_rate_collisions
        expr: |
          (meraki_ms_port_packets_collisions_count / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_packets_rate_topologychanges
        expr: |
          (meraki_ms_port_packets_topologychanges_count / 300)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_error_active
        expr: |
          (1 + max without (link_speed, duplex) (meraki_ms_port_status == 0) unless ignoring (error_type) meraki_ms_port_disabled)
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
        labels: {error_type: "Port disconnected"}
      - record: meraki_ms_port_error_active
        expr: |
          (meraki_ms_port_disabled{error_type!=""})
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
      - record: meraki_ms_port_usage_bytes
        expr: |
          (meraki_ms_port_usage_bytes{direction="rx"} + ignoring (direction) meraki_ms_port_usage_bytes{direction="tx"})
          and on (job, instance) meraki_exporter_series_set_info{set="lean"}
        labels: {direction: "total"}
