ID  wide
PA  G-K-[ST]-x(2,30)-[LV]-x-[GL]
