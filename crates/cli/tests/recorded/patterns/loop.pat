ID  loop
PA  [AG]-x(4)-G-K-[ST].
