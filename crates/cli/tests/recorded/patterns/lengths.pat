ID  lengths
PA  [GS]-x(0,3)-G-x(1,2)-[KR]-x(0,2)-[LIV]
