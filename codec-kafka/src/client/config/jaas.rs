//! The user and the password in a `sasl.jaas.config`: `<class> <flag> (<name>=<value>)*;`.
//!
//! The errors are fixed texts, since any part of a mistyped one may be the password.

use std::iter::Peekable;
use std::str::Chars;

pub(super) struct Login {
    pub username: String,
    pub password: String,
}

enum Token {
    Text(String),
    Equals,
    End,
}

const MALFORMED: &str = "it must be a login module's class, its flag, its options as name=\"value\", and a semicolon; \
                         in a file, each of its lines but the last must end in a backslash";

pub(super) fn parse(text: &str) -> Result<Login, &'static str> {
    let tokens = tokens(text).ok_or(MALFORMED)?;
    let [Token::Text(class), Token::Text(flag), options @ .., Token::End] = &tokens[..] else { return Err(MALFORMED) };
    let options = options.chunks(3).map(|option| match option {
        [Token::Text(name), Token::Equals, Token::Text(value)] => Some((name, value)),
        _ => None,
    });
    let is_flag = ["required", "requisite", "sufficient", "optional"].contains(&&*flag.to_lowercase());
    let options = options.collect::<Option<Vec<_>>>().filter(|_| is_flag).ok_or(MALFORMED)?;
    let option = |wanted: &str| options.iter().rfind(|(name, _)| *name == wanted).map(|(_, value)| (*value).clone());
    if !matches!(class.rsplit('.').next(), Some("PlainLoginModule" | "ScramLoginModule")) {
        return Err(
            "only a login for PLAIN or SCRAM can be translated; for another, use librdkafka's `sasl.` properties",
        );
    }
    if option("tokenauth").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Err("librdkafka cannot log in with a delegation token; use the name and password of a user");
    }
    let (username, password) =
        option("username").zip(option("password")).ok_or("it needs `username` and `password`")?;
    Ok(Login { username, password })
}

/// As Kafka sets up Java's `StreamTokenizer`. It is `None` if a quote or a comment does not end.
fn tokens(text: &str) -> Option<Vec<Token>> {
    let mut rest = text.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(first) = rest.next() {
        match first {
            ..=' ' => {}
            '=' => tokens.push(Token::Equals),
            ';' => tokens.push(Token::End),
            '"' | '\'' => tokens.push(Token::Text(quoted(first, &mut rest)?)),
            '/' if rest.next_if_eq(&'*').is_some() => loop {
                if rest.next()? == '*' && rest.next_if_eq(&'/').is_some() {
                    break;
                }
            },
            // To Java's tokenizer, one slash starts a comment too.
            '/' => while rest.next_if(|next| !matches!(next, '\n' | '\r')).is_some() {},
            _ => {
                let others = std::iter::from_fn(|| rest.next_if(|&next| next > ' ' && !"=;\"'/".contains(next)));
                tokens.push(Token::Text([first].into_iter().chain(others).collect()));
            }
        }
    }
    Some(tokens)
}

fn quoted(quote: char, rest: &mut Peekable<Chars<'_>>) -> Option<String> {
    let mut text = String::new();
    loop {
        match rest.next()? {
            '\\' => text.push(escaped(rest)?),
            character if character == quote => return Some(text),
            character => text.push(character),
        }
    }
}

fn escaped(rest: &mut Peekable<Chars<'_>>) -> Option<char> {
    Some(match rest.next()? {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        first @ '0'..='7' => {
            let others = std::iter::from_fn(|| rest.next_if(|next| next.is_digit(8)));
            let digits = String::from_iter([first].into_iter().chain(others.take(if first <= '3' { 2 } else { 1 })));
            u8::from_str_radix(&digits, 8).ok()?.into()
        }
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quotes_escapes_and_comments_are_javas() {
        for (options, expected) in [
            (r#"username="xi" password="a b=c;d/e'";"#, "a b=c;d/e'"),
            (r#"password = 'a"b' username = xi ;"#, "a\"b"),
            (r#"username="xi" password="a\"b\\c\101\t\$ü";"#, "a\"b\\cA\t$ü"),
            ("/* old; **/ username=xi // password=old\n password=n-3w_!; // end", "n-3w_!"),
        ] {
            let login = parse(&format!("org.apache.kafka.common.security.plain.PlainLoginModule REQUIRED {options}"));
            assert_eq!(login.map(|it| [it.username, it.password]), Ok(["xi", expected].map(str::to_owned)));
        }
    }
}
