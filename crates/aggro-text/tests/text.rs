//! The tokeniser's rules by example, and what holds for any text.

use aggro_text::{Case, Document, Kind, Tokenizer, Tokens, has_content, normalize};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use unicode_normalization::UnicodeNormalization;

fn joined(text: &str) -> String {
    Tokenizer::Tweet.tokenize(text).joined().to_owned()
}

#[track_caller]
fn assert_tokens(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(joined(text), *expected, "{text:?}");
    }
}

/// The original bytes of each token of one kind.
fn spans(text: &str, kind: Kind) -> Vec<&str> {
    let tokens = Tokenizer::Tweet.tokenize(text);
    let of_kind = tokens.iter().filter(|token| token.kind == kind);
    of_kind.map(|token| &text[token.span]).collect()
}

#[test]
fn accents_are_composed_and_kept() {
    assert_tokens(&[("an\u{303}o", "año"), ("AÑO", "año"), ("ano", "ano")]);
    assert_tokens(&[("an\u{200B}\u{303}o", "año"), ("İyi", "iyi")]);
}

#[test]
fn a_disguised_word_is_the_plain_word() {
    for disguise in [
        "ｉｄｉｏｔａ",
        "idi\u{200B}ota",
        "id\u{200D}io\u{AD}ta\u{FE0F}",
        "i\u{3164}dio\u{7}ta",
        "𝐢𝐝𝐢𝐨𝐭𝐚",
        "i\u{336}d\u{336}i\u{336}o\u{336}t\u{336}a\u{336}",
        "&#105;diot&#x61;",
    ] {
        let text = format!("ese… {disguise} &amp; yo");
        assert_eq!(joined(&text), "ese ... idiota & yo");
        assert_eq!(spans(&text, Kind::Word), ["ese", disguise, "yo"]);
    }
}

#[test]
fn punctuation_inside_words_and_numbers() {
    assert_tokens(&[
        ("Don’t 'quote'", "don't ' quote '"),
        (
            "amig@s y tod@ p*ta f**k *risas*",
            "amig@s y tod@ p*ta f**k * risas *",
        ),
        ("ex-novio a_b sí/no", "ex - novio a _ b sí / no"),
        ("1,000.50 10:30pm 2do 3, 4.", "1,000.50 10:30pm 2do 3 , 4 ."),
        ("¡¿qué?!!!!!… “ya”", "¡ ¿ qué ? !!! ... \" ya \""),
        ("AT&T &nada; a&b", "at & t & nada ; a & b"),
    ]);
    assert_eq!(spans("10:30 2do #1", Kind::Number), ["10:30", "1"]);
}

#[test]
fn urls_end_before_the_sentence_goes_on() {
    let text = "(https://example.com/a?b=1&amp;c=:D). miraHTTP://example.org/ñ😂 \
                www.example.net, pic.example.com/x #yahttps://example.com/…";
    assert_eq!(
        joined(text),
        "( <url> ) . mira <url> 😂 <url> , <url> #ya <url> ..."
    );
    assert_eq!(
        spans(text, Kind::Url)[0],
        "https://example.com/a?b=1&amp;c=:D"
    );
    assert_tokens(&[(
        "awww.qué idiota.com fin.el/la",
        "awww . qué idiota . com fin . el / la",
    )]);
}

#[test]
fn links_and_mentions_take_no_word_that_follows_or_precedes_them() {
    assert_tokens(&[
        ("ve https://t.co/Zq9,menso", "ve <url> , menso"),
        (
            "https://t.co/Zq9-menso t.co/Zq9.ñoño",
            "<url> - menso <url> . ñoño",
        ),
        ("https://t.co/Zq9ándale", "<url> ándale"),
        ("https://t.co/Zq9https://t.co/Zq8", "<url> <url>"),
        (
            "https://example.com,menso www.example.com...menso",
            "<url> , menso <url> ... menso",
        ),
        (
            "http://example.com:80/a,b?c=d,e http://example.com:menso",
            "<url> <url> : menso",
        ),
        ("(http://example.com/a_(b))menso", "( <url> ) menso"),
        (
            "http://example.com/a(menso http://example.com/a?b=1ñoño",
            "<url> ( menso <url> ñoño",
        ),
        ("qué mensopic.twitter.com/Zq9", "qué menso <url>"),
        (
            "menso.pic.twitter.com/Zq9,ya #yapic.x.com/Zq9",
            "menso . <url> , ya #ya <url>",
        ),
        (
            "oye @estúpido @ñoño @anaпривет",
            "oye @ estúpido @ ñoño <user> привет",
        ),
        ("@a234567890123456789_menso", "<user> menso"),
    ]);
}

#[test]
fn enclosed_letters_are_plain_but_emoji_stay() {
    for styled in [
        "🅑🅞🅑🅐",
        "🅱\u{FE0F}🅾\u{FE0F}🅱🅰",
        "🄱🄾🄱🄰",
        "⒝⒪⒝⒜",
        "🄑🄞🄑🄐",
        "ʙᴏʙᴀ",
        "🇧\u{200B}🇴\u{200B}🇧\u{200B}🇦",
    ] {
        let text = format!("qué {styled} 🇲🇽");
        assert_eq!(joined(&text), "qué boba 🇲🇽", "{text}");
        assert_eq!(spans(&text, Kind::Word), ["qué", styled]);
    }
    assert_tokens(&[("🇿🇴🇷🇷🇦", "zorra")]);
    let emoji = ["🅰\u{FE0F}", "🆗", "🅿\u{FE0F}", "🅿\u{FE0F}", "🇵🇪", "🇦🇷", "🇲"];
    assert_eq!(
        spans(&format!("tipo{}", emoji.concat()), Kind::Emoji),
        emoji
    );
}

#[test]
fn mentions_hashtags_and_the_placeholders_of_corpora() {
    assert_tokens(&[
        ("RT @_Ana_1: .@Jose @ casa", "rt <user> : . <user> @ casa"),
        ("RT@ana", "rt <user>"),
        ("#Año_Nuevo#2x1 ##ya #", "#año_nuevo #2x1 # #ya #"),
        (
            "@USUARIO@USUARIO hola@user <user> #USER#",
            "<user> <user> hola <user> <user> <user>",
        ),
        (
            "<URL> &lt;url&gt; [URL] #URL# URL HTTPURL url",
            "<url> <url> <url> <url> <url> <url> url",
        ),
        ("[HASHTAG] #HASHTAG# [NOTA]", "#hashtag #hashtag [ nota ]"),
    ]);
}

#[test]
fn an_emoji_sequence_is_one_token() {
    let scotland = "🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}";
    let emoji = [
        "👩\u{200D}👩\u{200D}👧",
        "🤦🏽\u{200D}♀\u{FE0F}",
        "🏳\u{FE0F}\u{200D}🌈",
        "🇲🇽",
        "🇨🇱",
        scotland,
        "❤\u{FE0F}",
        "1\u{FE0F}\u{20E3}",
        "#\u{FE0F}\u{20E3}",
        "😂",
        "😂",
    ];
    assert_eq!(spans(&emoji.concat(), Kind::Emoji), emoji);
    assert_tokens(&[("toma🖕", "toma 🖕"), ("toma🌹", "toma 🌹")]);
    assert_tokens(&[
        ("🖕🏿 ❤\u{FE0F} 🏽 &#128514;", "🖕 ❤ 🏽 😂"),
        ("😂\u{200D}ya", "😂 ya"),
    ]);
}

#[test]
fn emoticons_take_no_letters_from_words() {
    assert_eq!(joined("explica xD"), "explica xd");
    assert_eq!(spans("explica xD", Kind::Emoticon), ["xD"]);
    for face in [
        ":)", ":-(((", ";D", ">:v", ":'(", "=P", ":3", "XDDD", "<33", "&lt;3", "</3", "^_^", "U.U",
        "-.-", "¬¬", "(:", "D:", "\\o/", ":o)",
    ] {
        assert_eq!(spans(&format!("ya {face} pues"), Kind::Emoticon), [face]);
    }
    assert_tokens(&[("jaja:D:))))))", "jaja :d :)))")]);
    for text in [
        "dijo:Pues",
        "nota:(ver)",
        "(así): no",
        "x=3",
        "a<30",
        "xdios",
        "RT:@_a",
        "10:30",
    ] {
        assert_eq!(spans(text, Kind::Emoticon), [""; 0], "{text}");
    }
}

#[test]
fn case_is_recorded() {
    use Case::{Capitalized, Lower, Upper};
    let tokens = Tokenizer::Tweet.tokenize("ya Él ÑOÑO Y iPhone #YA DON'T 4K @ANA XD");
    let cases: Vec<Case> = tokens.iter().map(|token| token.case).collect();
    assert_eq!(
        cases,
        [
            Lower,
            Capitalized,
            Upper,
            Capitalized,
            Lower,
            Upper,
            Upper,
            Capitalized,
            Lower,
            Lower
        ]
    );
}

#[test]
fn the_words_mode_keeps_no_punctuation_or_emoji() {
    let words = |text| Tokenizer::Words.tokenize(text).joined().to_owned();
    assert_eq!(words("toma🖕"), words("toma🌹"));
    assert_eq!(
        words("¡@ana, #YaBasta :D xD 2 veces! <URL>"),
        "<user> yabasta xd 2 veces <url>"
    );
}

#[test]
fn content_is_a_letter_a_digit_or_an_emoji() {
    for text in [
        "",
        " \n",
        "¡¿...?!",
        "&amp;&gt;",
        "\u{200B}\u{3164}\u{2800}",
        "\u{301}",
    ] {
        assert!(!has_content(text), "{text:?}");
    }
    for text in ["a", "¿é?", "7", "🖕", "&#128514;", "& b"] {
        assert!(has_content(text), "{text:?}");
    }
}

#[test]
fn a_document_lists_its_tweets() {
    let feed = ["uno".to_owned(), "dos".to_owned()];
    assert!(Document::Feed(&feed).tweets().eq(["uno", "dos"]));
    assert!(Document::Tweet("uno").tweets().eq(["uno"]));
}

/// A quadratic scan of any of these would not finish.
#[test]
fn long_repetitive_texts_are_scanned() {
    const COUNT: usize = 100_000;
    for (unit, tokens) in [
        ("a.", 2 * COUNT),
        ("&", 1),
        ("#", COUNT),
        ("#_", 2 * COUNT),
        ("a@", 1),
        ("1.", 2),
        ("🇲", COUNT / 2),
        ("ａ", 1),
        ("🅰", COUNT),
        ("🅐", 1),
        ("t.co/a,", 2 * COUNT),
        ("www.a/(", 2 * COUNT),
        ("\u{301}\u{323}", 0),
        ("😂\u{200D}", 1),
    ] {
        assert_eq!(
            Tokenizer::Tweet.tokenize(&unit.repeat(COUNT)).len(),
            tokens,
            "{unit}"
        );
    }
}

/// Texts dense in the characters that the rules turn on.
fn tricky_text() -> impl Strategy<Value = String> {
    let fragment = prop_oneof![
        4 => "[ -~]",
        2 => "[ :;@#<>_.'’*xD3(-]",
        2 => "[ñÉİß½…ｉ´™¬ﷺ\u{301}\u{336}\u{200B}\u{200D}\u{FE0F}\u{20E3}\u{E0067}🏴😂🏽🇲🇿🅰🅐ᴀ\n\0]",
        1 => "https://|www\\.|t\\.co/|pic\\.x\\.com/|<url>|&amp;|&#8230;|&#769;|&#8203;|@user|URL",
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(fragment, 0..24).prop_map(|fragments| fragments.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tokens_are_ordered_slices_of_the_original(text in tricky_text(), words: bool) {
        let tokenizer = if words { Tokenizer::Words } else { Tokenizer::Tweet };
        let tokens = tokenizer.tokenize(&text);
        let mut previous = 0..0;
        for token in tokens.iter() {
            prop_assert!(!token.text.is_empty() && !token.text.contains(char::is_whitespace));
            prop_assert!(text.get(token.span.clone()).is_some_and(|bytes| !bytes.is_empty()));
            prop_assert!(previous.start <= token.span.start && previous.end <= token.span.end);
            previous = token.span;
        }
        let texts: Vec<&str> = tokens.iter().map(|token| token.text).collect();
        prop_assert_eq!(texts.join(" "), tokens.joined());
    }

    #[test]
    fn a_part_between_spaces_has_its_share_of_the_tokens(
        texts in prop::array::uniform3(tricky_text()),
        gap in "[ \n]",
        words: bool,
    ) {
        let tokenizer = if words { Tokenizer::Words } else { Tokenizer::Tweet };
        let whole = texts.join(&gap);
        let part = &whole[texts[0].len() + 1..][..texts[1].len()];
        let (tokens, alone) = (tokenizer.tokenize(&whole), tokenizer.tokenize(part));
        let shared = tokens.of_part(&whole, part).unwrap().map(|at| tokens.get(at).unwrap().text);
        prop_assert_eq!(shared.collect::<Vec<_>>().join(" "), alone.joined());
        prop_assert!(part.is_empty() || tokens.of_part(&whole, &texts[1]).is_none());
    }

    #[test]
    fn no_letter_falls_outside_the_tokens(text in "[ -%'-~ñÉ😂]{0,40}") {
        let tokens = Tokenizer::Tweet.tokenize(&text);
        let covered: String = tokens.iter().map(|token| &text[token.span]).collect();
        prop_assert_eq!(covered, text.replace(' ', ""));
    }

    #[test]
    fn a_reused_buffer_holds_nothing_of_the_last_text(first in tricky_text(), second in tricky_text()) {
        let mut tokens = Tokens::new();
        Tokenizer::Tweet.tokenize_into(&first, &mut tokens);
        Tokenizer::Tweet.tokenize_into(&second, &mut tokens);
        prop_assert_eq!(tokens, Tokenizer::Tweet.tokenize(&second));
    }

    #[test]
    fn normalising_by_segments_equals_nfkc_of_the_whole(
        text in "[a-e À-ÿ\u{300}-\u{345}\u{958}-\u{95F}\u{9BE}\u{9C7}\u{F71}-\u{F81}\u{1100}\u{1161}\u{11A8}가ㄱㅏ…½ｶﾞﬁ]{0,16}"
    ) {
        prop_assert_eq!(normalize(&text), text.nfkc().collect::<String>());
    }

    #[test]
    fn composed_and_decomposed_texts_give_the_same_tokens(text in tricky_text()) {
        let text = text.replace('&', "");
        prop_assert_eq!(joined(&text.nfd().collect::<String>()), joined(&text));
    }
}
