//! Keys whose values are sensitive.

use errwarden_sensitive::{Kind, field_kind, key_kind};

#[test]
fn keys_are_known_in_any_casing() {
    let table = [
        (Some(Kind::Credential), "password newPassword PASSWORD password2 password_confirmation db.passwd DB_PASS"),
        (Some(Kind::Credential), "api_key apiKey APIKey x-api-key Authorization X-Shop-Access-Token cookie Set-Cookie"),
        (Some(Kind::Credential), "cvv cvc2 client_secret secretAccessKey Ocp-Apim-Subscription-Key private_key_pem"),
        (Some(Kind::Credential), "token refresh_token password_hash dbpassword SECRET_KEY_BASE pin"),
        (Some(Kind::Trace), "stack stackTrace stack_trace backtrace traceback StackTraceString"),
        (Some(Kind::Sql), "sql SQL rawSql sql_query"),
        (Some(Kind::Personal), "ssn date_of_birth dateOfBirth card_number iban tax_id"),
        (None, "max_tokens token_limit tokenizer next_page_token nextToken sort_key idempotency_key key trace_id"),
        (None, "token_type password_policy has_password secret_name sqlState sqlMessage stack_name techStack code"),
        (
            None,
            "Mcp-Session-Id WWW-Authenticate Access-Control-Allow-Credentials request_id message name id 密码x _ 64",
        ),
    ];
    for (kind, keys) in table {
        for key in keys.split(' ') {
            assert_eq!(key_kind(key).map(|(kind, _)| kind), kind, "{key}");
        }
    }
    assert_eq!(key_kind(""), None);
}

#[test]
fn fields_are_judged_with_their_values() {
    let random = "k9Zq".repeat(6);
    let table = [
        ("password", "sunshine", Some(Kind::Credential)),
        ("password", "anvil breeze cobalt dune", Some(Kind::Credential)),
        ("password", "is too short", None),
        ("password", "required", None),
        ("password", "[credential]", None),
        ("token", "expired", None),
        ("key", &random, Some(Kind::Credential)),
        ("key", "customer_ref", None),
        ("idempotency_key", &random, None),
        ("code", &random, None),
        ("phone", "415 555 0132", Some(Kind::Personal)),
        ("phone", "must have 10 digits", None),
        ("first_name", "Ana", Some(Kind::Personal)),
        ("first_name", "can't be blank", None),
        ("host", "orders-db", Some(Kind::Host)),
        ("host", "api.example.com", None),
        ("host", "Alice Smith", None),
        ("stack", "prod-network", None),
        ("stack", "Error: no such order", Some(Kind::Trace)),
    ];
    for (key, value, kind) in table {
        assert_eq!(field_kind(key, value).map(|(kind, _)| kind), kind, "{key}: {value}");
    }
}
