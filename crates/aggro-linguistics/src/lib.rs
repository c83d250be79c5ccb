//! A part-of-speech tagger, a lemmatiser, and polarity and emoticon lexicons.
