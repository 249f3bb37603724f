"""Words, stems, sentences, sections and assertion: the one definition of each."""
