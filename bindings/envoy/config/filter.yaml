# The filter and its policies. Envoy reloads this file when another is renamed onto it.
resources:
  - "@type": type.googleapis.com/envoy.config.core.v3.TypedExtensionConfig
    name: errwarden
    typed_config:
      "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
      config:
        name: errwarden
        allow_on_headers_stop_iteration: true
        failure_policy: FAIL_RELOAD
        vm_config:
          runtime: envoy.wasm.runtime.v8
          code: { local: { filename: target/errwarden_envoy.wasm } }
        configuration:
          "@type": type.googleapis.com/google.protobuf.StringValue
          value: |
            policy = '''
            version = 1
            '''
