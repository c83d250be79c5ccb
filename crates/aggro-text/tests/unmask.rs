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
        ("!d!ot@", "idiota"),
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
        "@put0 https://example.com/put0 <URL> a&amp;b",
        "ps4 covid19 hola!qué tal...",
        "Привет, как дела",
        "y a mí",
        "la clave es p***",
        "",
    ] {
        assert_eq!(unmasker().unmask(text), text);
    }
}

/// In order of frequency, with rare words that hide inside harmless ones.
fn large_unmasker() -> Unmasker {
    let common = "de la que a el y no en un me te tu es you the to con una da eres para vete voy hoy \
        casa hola quiero mañana todos nada hijo madre boca hora ahora cállate mucho vamos amigos and this";
    let rarer = "pinche asco asqueroso idiota imbécil estúpida baboso tonto puto puta mierda basura \
        chinga verga maricón culo feo ass mata moros com dora dis ble ra put mari cela orto gráfico";
    // Made-up words give the vocabulary its size, and the spelling of a language.
    let syllables = || {
        "bcdfglmnprstv"
            .chars()
            .flat_map(|c| "aeiou".chars().map(move |v| format!("{c}{v}")))
    };
    let made_up = syllables().flat_map(|first| syllables().map(move |last| (first.clone(), last)));
    let made_up: Vec<_> = made_up
        .flat_map(|(a, b)| [format!("{a}r{b}do"), format!("{b}n{a}les")])
        .collect();
    let words = |list: &'static str| list.split(' ').map(String::from);
    let (early, late) = made_up.split_at(400);
    let all = words(common)
        .chain(early.to_vec())
        .chain(words(rarer))
        .chain(late.to_vec());
    Unmasker::new(all.collect())
}

#[test]
fn words_are_read_in_hashtags_and_when_joined_cut_or_signed() {
    let unmasker = large_unmasker();
    for (disguised, plain) in [
        ("#EresUnBaboso ya", "# eres un baboso ya"),
        (
            "#eresunabasura #HIJODEPUTA",
            "# eres una basura # HIJO DE PUTA",
        ),
        (
            "#pinche_1d10t4 #put0 #Tonto2024",
            "# pinche idiota puto # tonto 2024",
        ),
        (
            "#feo#tonto ##puto @#puto @@sco",
            "feo tonto # puto @ puto @ asco",
        ),
        ("#HolaXochitl", "# hola xochitl"),
        (
            "vetealamierda, Callatelaboca",
            "vete a la mierda, Cállate la boca",
        ),
        ("ERESUNIDIOTA eresun1d1ota", "ERES UN IDIOTA eres un idiota"),
        (
            "ba-bo-so es.tu.pi.da. TON-TO im·bé·cil",
            "baboso estúpida. TONTO imbécil",
        ),
        ("com-pu-ta-do-ra dis.pu.ta.ble", "computadora disputable"),
        ("hi-jo-de-pu-ta", "hijo de puta"),
        ("ba-bo-sopic.twitter.com/put0", "babosopic.twitter.com/put0"),
        ("un @sco, @squeroso !mbecil", "un asco, asqueroso imbécil"),
        (
            "@ana!diota @ana@estúpida t.co/Zq9ásco",
            "@ana idiota @ana estúpida t.co/Zq9 asco",
        ),
        ("oye @estúpida @ana", "oye estúpida @ana"),
        ("https://t.co/Zq9,b4b0so", "https://t.co/Zq9,baboso"),
        ("🅿\u{FE0F}uto 🆃 🅾\u{FE0F} 🅽 🆃 🅾 put0🇲🇽", "Puto TONTO puto🇲🇽"),
        ("1d10t4", "idiota"),
        ("1D10T4", "idiota"),
        ("3r3s un 70n70", "eres un tonto"),
        ("1d10t4, es el lote 70N70", "idiota, es el lote 70N70"),
    ] {
        assert_eq!(unmasker.unmask(disguised), plain);
    }
}

#[test]
fn names_codes_and_unknown_words_become_no_insult() {
    let unmasker = large_unmasker();
    for text in [
        "Culiacán Maricela Mariconda mariconda Putla Vergara Matamoros",
        "computadora disputable ortográfico",
        "#Mariconda #mariconda #computadora #Putla #A55 #URL#",
        "Mari.Con",
        "70N70 A55 a55 PU70 F30 FE0 X7PUT4Z9",
        "placas PUT-4, folio T0NT0, PUT0-17",
        "F.E.O. y A. S. S., P.U.T.O. Ramírez",
        "@hora @Sco @sco_1 !hola! ana13@example.com",
        "tipo 🅰\u{FE0F} 🅿\u{FE0F}🅿\u{FE0F}🅿\u{FE0F} 🇵🇪🇲🇽",
    ] {
        assert_eq!(unmasker.unmask(text), text);
    }
}

#[test]
fn each_word_traces_to_its_own_letters() {
    let (unmasker, text) = (
        large_unmasker(),
        "#Eres_UnTonto cállatelaboca ba-bo-so @sco @imbécil",
    );
    let tokens = Tokenizer::Tweet.tokenize(&unmasker.unmask(text));
    let mut spans: Vec<_> = tokens.iter().map(|token| token.span).collect();
    unmasker.trace(text, spans.iter_mut());
    let written: Vec<_> = spans.into_iter().map(|span| &text[span]).collect();
    assert_eq!(
        written.join("|"),
        "#|Eres|Un|Tonto|cállate|la|boca|ba-bo-so|@sco|imbécil"
    );
}

#[test]
fn other_scripts_and_languages_are_foreign() {
    let unmasker = large_unmasker();
    let is_foreign = |text| unmasker.is_foreign(&unmasker.unmask(text));
    for text in [
        "дурак",
        "@ana 滚",
        "死ね https://example.com/una-ruta-larga",
        "أنت غبي",
        "तुम पागल हो",
        "바보야",
        "hola a todos, mañana vamos a la casa, ты полный дурак, y nada",
        "hola a todos, mañana vamos a la casa 你是个白痴 y nada",
        "personne ne veut de toi ici",
        "du bist wirklich ein Esel",
        "você não é bem-vindo",
        "hindi kita gusto umalis ka",
    ] {
        assert!(is_foreign(text), "{text}");
    }
    for text in [
        "",
        "🖕 https://example.com/привет",
        r"¯\_(ツ)_/¯",
        "(ノಠ益ಠ)ノ彡┻━┻ ღღ ( ͡° ͜ʖ ͡°)",
        "𝐡𝐨𝐥𝐚 іdіоtа",
        "hoy vamos a la casa de Владимир Путин con todos",
        "Xochitl Nezahualcóyotl Schwarzenegger Tlaquepaque",
        "jajajaja jejejeje xq tmb ntp",
        "hola amigos, this finde vamos a la peda wey neta",
    ] {
        assert!(!is_foreign(text), "{text}");
    }
    let russian = Unmasker::learn([("привет мир", 1)]);
    assert!(!russian.is_foreign("как дела") && russian.is_foreign("hola"));
}

/// A quadratic reading of any of these would not finish.
#[test]
fn long_repetitive_texts_are_read() {
    let unmasker = large_unmasker();
    for unit in [
        "la-",
        "A55 ",
        "!",
        "@",
        "a@",
        "@a",
        "!a",
        "#",
        "#aB",
        "aB",
        "*",
        "🅰",
        "🇲",
        "a🇲🇽",
        "A.",
        "ñ,",
        "aя",
    ] {
        let text = unit.repeat(50_000);
        let plain = unmasker.unmask(&text);
        assert!(!plain.is_empty());
        assert!(unmasker.is_foreign(&format!("{plain} ты полный дурак")));
    }
}

#[test]
fn decomposed_text_teaches_the_same_words() {
    let learn = |text| Unmasker::learn([(text, 1)]).words().to_vec();
    assert_eq!(
        learn("#an\u{303}o @jose\u{301} e\u{301}l esta\u{301} aqui\u{301}"),
        learn("#año @josé él está aquí")
    );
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
    fn tokens_trace_back_to_ranges_of_the_original(text in "([ .puto0*#@!1_U-]|[a-z] |eres|un|idiota|pic\\.x\\.com/|http://|[🅰🅐🇲ñ]|.|\u{301}|\u{200b}|ﷺ){0,30}") {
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
