//! Disguised words get their usual spelling, and other text stays.

use aggro_text::{Tokenizer, Unmasker};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn unmasker() -> Unmasker {
    Unmasker::learn([
        ("eres un estúpido y una perra, puto idiota maldito", 3),
        ("el pato come pera a las 3, qué año; estupido", 1),
        ("привет мир", 1),
    ])
}

#[test]
fn each_disguise_gives_the_plain_text() {
    for (disguised, plain) in [
        ("puuuutooo", "puto"),
        ("perrrrra", "perra"),
        ("1d10t4!!", "idiota!!"),
        ("ma1dito", "maldito"),
        ("!d!ot@", "!d!ot@"),
        ("id!ot@", "idiota"),
        ("PUT0,3r3s", "PUTO,eres"),
        ("рutо іdіοtа", "puto idiota"),
        ("ⓟⓤⓣⓞ", "puto"),
        ("pu\u{200b}t0", "puto"),
        ("p u t o", "puto"),
        ("y p u t o a mí", "y puto a mí"),
        ("e r e s u n p u t o", "eres un puto"),
        ("e r e s  p-u-t-o, P.E.R.R.A.", "eres  puto, PERRA."),
        ("p  u  t  o p,u,t,o p*u*t*o", "puto puto puto"),
        ("peeera p*tooo ᴘᴜᴛᴏ", "pera puto puto"),
        (
            "put0<3 put0&amp; put0,https://example.com/put0",
            "puto<3 puto&amp; puto,https://example.com/put0",
        ),
        ("p 3 r r 4", "perra"),
        ("b a b o s o p u t o", "baboso puto"),
        ("p*to p**o put* p#rra", "puto puto puto perra"),
        ("*puto* pato*", "*puto* pato"),
        ("Estupido que", "Estúpido qué"),
        ("b4b0so babosooo", "baboso baboso"),
    ] {
        assert_eq!(unmasker().unmask(disguised), plain);
    }
}

#[test]
fn ordinary_text_stays() {
    for text in [
        "el ano y el año",
        "carro llave acción",
        "a las 3 y 1 2 3, 10:30, 1000, $500",
        "@put0 #put0 https://example.com/put0 <URL> a&amp;b",
        "ps4 covid19 hola!qué tal...",
        "Привет, как дела",
        "y a mí",
        "la clave es p***",
        "",
    ] {
        assert_eq!(unmasker().unmask(text), text);
    }
}

#[test]
fn its_words_make_the_same_unmasker() {
    let again = Unmasker::new(unmasker().words().to_vec());
    assert_eq!(again.words(), unmasker().words());
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn tokens_trace_back_to_ranges_of_the_original(text in "([ .puto0*#@!1]|[a-z] |.|\u{301}|\u{200b}|ﷺ){0,30}") {
        let unmasker = unmasker();
        let tokens = Tokenizer::Tweet.tokenize(&unmasker.unmask(&text));
        let mut spans: Vec<_> = tokens.iter().map(|token| token.span).collect();
        unmasker.trace(&text, spans.iter_mut());
        prop_assert!(spans.is_sorted_by_key(|span| span.start));
        for span in spans {
            prop_assert!(text.get(span).is_some_and(|part| !part.is_empty()));
        }
    }
}
