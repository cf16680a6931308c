# Envoy on port 8080, in front of a service on port 8000. Run it from the project's root.
node: { id: errwarden, cluster: errwarden }
static_resources:
  listeners:
    - address: { socket_address: { address: 127.0.0.1, port_value: 8080 } }
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: gateway
                # Without this, a client could ask for unsafe retries with x-envoy-retry-on.
                use_remote_address: true
                http_filters:
                  # Just before the router, so that it sees the credentials that other filters add.
                  - name: errwarden
                    config_discovery:
                      type_urls: [type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm]
                      config_source: { path_config_source: { path: bindings/envoy/config/filter.yaml } }
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
                route_config:
                  virtual_hosts:
                    - name: service
                      domains: ["*"]
                      routes:
                        # A read is repeated when no reply came.
                        - match:
                            prefix: /
                            headers: [{ name: ":method", string_match: { safe_regex: { regex: GET|HEAD|OPTIONS } } }]
                          route:
                            cluster: service
                            timeout: 0s
                            retry_policy: { retry_on: "connect-failure,refused-stream,reset", num_retries: 2 }
                        # Anything else is repeated only when it never left.
                        - match: { prefix: / }
                          metadata: { filter_metadata: { errwarden: { retries_only_unsent: true } } }
                          route:
                            cluster: service
                            timeout: 0s
                            retry_policy: { retry_on: "connect-failure,refused-stream", num_retries: 2 }
                # Some of Envoy's own 5xx replies pass no filter. They must not invite a client to repeat a write.
                local_reply_config:
                  mappers:
                    - filter:
                        extension_filter:
                          name: envoy.access_loggers.extension_filters.cel
                          typed_config:
                            "@type": type.googleapis.com/envoy.extensions.access_loggers.filters.cel.v3.ExpressionFilter
                            expression: >-
                              response.code >= 500 && !('wasm.errwarden' in filter_state) &&
                              !('content-type' in request.headers &&
                              request.headers['content-type'].startsWith('application/grpc'))
                      status_code: 500
                      headers_to_add:
                        - header: { key: x-should-retry, value: "false" }
                        - header: { key: stripe-should-retry, value: "false" }
                      body:
                        inline_string: >-
                          {"type": "about:blank", "title": "Internal Server Error", "status": 500,
                          "detail": "An internal error occurred.",
                          "error": {"code": "internal", "message": "An internal error occurred.",
                          "outcome": "indeterminate", "retryable": false, "action": "verify_first",
                          "source": "gateway", "attempts_spent": false,
                          "next_steps": ["It may have taken effect. Check before you send it again."]}}
                      body_format_override:
                        content_type: application/problem+json
                        text_format_source: { inline_string: "%LOCAL_REPLY_BODY%" }
  clusters:
    - name: service
      # One read from the upstream must fit in half of the listener's buffer.
      per_connection_buffer_limit_bytes: 65536
      load_assignment:
        cluster_name: service
        endpoints:
          - lb_endpoints:
              - endpoint: { address: { socket_address: { address: 127.0.0.1, port_value: 8000 } } }
