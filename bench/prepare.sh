#!/usr/bin/env bash
# Lays out the peers and the real data that the benchmark measures on. Everything comes from
# Debian's packages and is unpacked, not installed, under $KARLIN_BENCH (about 3 GB).
# A finished step is skipped.
set -euo pipefail
home=${KARLIN_BENCH:-$HOME/.cache/karlin-bench}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$home"/{bin,data}
cd "$home"
home=$PWD

# unpack SUITE PACKAGE...: unpack into ./SUITE, through a private apt list.
unpack() {
  local suite=$1; shift
  local apt=$home/apt/$suite mirror
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' | awk '/\/debian\/$/ && !seen++')
  mkdir -p "$apt"/{lists/partial,cache,none,debs}
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main" >"$apt/sources.list"
  local options=(-qq -o APT::Sandbox::User="$(id -un)" -o Dir::Etc::sourcelist="$apt/sources.list"
    -o Dir::Etc::sourceparts="$apt/none" -o Dir::State::lists="$apt/lists"
    -o Dir::Cache="$apt/cache" -o Dir::State::status=/dev/null)
  apt-get "${options[@]}" update
  (cd "$apt/debs" && apt-get "${options[@]}" download "$@")
  for deb in "$apt"/debs/*.deb; do dpkg -x "$deb" "$suite"; done
  rm -r "$apt"
}

# launcher NAME PROGRAM [REDIRECTION]: run a program of Debian 13 on that release's own libraries.
launcher() {
  local lib=$home/trixie/usr/lib
  cat >"bin/$1" <<END
#!/bin/sh
export BLAST_USAGE_REPORT=false
exec "$lib/x86_64-linux-gnu/ld-linux-x86-64.so.2" --argv0 "\$0" --library-path "$lib/x86_64-linux-gnu:$lib/ncbi-blast+" "$2" "\$@" ${3:-}
END
  chmod +x "bin/$1"
}

# every STEP COUNT: the first COUNT of every STEPth FASTA record on standard input.
every() { awk -v step="$1" -v count="$2" '/^>/ { keep = n++ % step == 0 && kept++ < count } keep'; }

if [ ! -e peers.done ]; then
  unpack trixie ncbi-blast+ diamond-aligner hmmer fasta3 libc6 libstdc++6 libgcc-s1 \
    libgomp1 libatomic1 libbz2-1.0 zlib1g libzstd1 liblmdb0 libsqlite3-0 libpcre2-8-0 libuv1t64 \
    libnghttp2-14 libncbi-vdb3 libmbedtls21 libmbedx509-7 libmbedcrypto16 libgzstream0
  for name in blastp blastn blastx tblastn tblastx psiblast makeblastdb blastdbcmd blast_formatter \
    blastdb_aliastool dustmasker segmasker windowmasker convert2blastmask blastdbcheck blastdb_path \
    diamond phmmer jackhmmer hmmsearch ssearch36 fasta36; do
    launcher "$name" "$home/trixie/usr/bin/$name"
  done
  touch peers.done
fi
launcher rpsblast "$home/trixie/usr/bin/rpsblast+"
for name in rpstblastn makeprofiledb deltablast; do launcher "$name" "$home/trixie/usr/bin/$name"; done

if [ ! -e data.done ]; then
  unpack bookworm mmseqs2-examples metastudent-data ncbi-rrna-data ragout-examples augustus-doc smalt-examples
  share=$home/bookworm/usr/share
  PATH=$home/bin:$PATH
  cd data
  zcat "$share/doc/mmseqs2/example-data/DB.fasta.gz" >uniprot20k.fa
  zcat "$share/doc/mmseqs2/example-data/QUERY.fasta.gz" >uniprot500.fa
  blastdbcmd -db "$share/metastudent-data/dataset_201401/BPO/goasp.fasta" -dbtype prot -entry all |
    sed '/^>/s/|.*//' >swissprot.fa
  blastdbcmd -db "$share/ncbi/data/Combined16SrRNA" -entry all |
    awk '/^>/ { sub(/>/, ">rrna" ++n " ") } 1' >16s.fa
  zcat -f "$share"/doc/augustus/tutorial/data/chr2R.fa* >fly_chr2R.fa
  zcat -f "$share"/doc/augustus/tutorial/data/est.chr2R.7M-8M.fa* >fly_ests.fa
  zcat -f "$share"/doc/augustus/tutorial/data/chr2R.2M-7M.aa* >fly_proteins.fa
  zcat "$share/doc/smalt/test/data/hs37chrXtrunc.fa.gz" >human_chrX.fa
  zcat "$share"/doc/ragout/examples/*/references/*.fasta.gz >bacteria.fa
  zcat "$share/doc/ragout/examples/S.Aureus/usa300_contigs.fasta.gz" >saureus_contigs.fa
  zcat "$share/doc/ragout/examples/H.Pylori/references/G27.fasta.gz" >hpylori_g27.fa
  zcat "$share/doc/ragout/examples/H.Pylori/references/Puno120.fasta.gz" >hpylori_puno.fa

  every 20 25 <uniprot500.fa >uniprot25.fa
  every 1 2 <uniprot25.fa | awk '/^>/ { n++ } n == 2' >uniprot1.fa
  every 40000 5 <16s.fa >16s_5.fa
  every 4 2000 <fly_ests.fa >fly_ests2000.fa
  every 42 200 <fly_ests.fa >fly_ests200.fa
  every 22 50 <fly_proteins.fa >fly_proteins50.fa
  sed -n 1,601p hpylori_g27.fa >hpylori_42kb.fa
  awk '!/^>/ && !/N/ && NR % 5000 == 0 { print ">primer" ++n "\n" substr($0, 1, 22) }' human_chrX.fa | every 1 100 >primers100.fa

  for name in uniprot20k swissprot; do makeblastdb -in $name.fa -dbtype prot -out $name >/dev/null; done
  for name in 16s fly_chr2R human_chrX bacteria hpylori_puno; do makeblastdb -in $name.fa -dbtype nucl -out $name >/dev/null; done
  for name in uniprot20k swissprot; do diamond makedb --quiet --in $name.fa --db $name; done
  touch ../data.done
fi

if [ ! -e "$home/sites.done" ]; then
  cd "$home"
  unpack bookworm bowtie exonerate
  ln -sf "$home"/bookworm/usr/bin/{bowtie-align-s,bowtie-build-s,ipcress} bin
  awk '!/^>/ && !/N/ && NR % 1000 == 0 { print ">guide" ++n "\n" substr($0, 1, 20) }' data/human_chrX.fa | every 1 1000 >data/guides1000.fa
  # One member each of 515F and 806R, since ipcress finds no exact product of the degenerate pair.
  echo v4 GTGCCAGCAGCCGCGGTAA GGACTACCAGGGTATCTAAT >data/v4.tsv
  echo "$(cat data/v4.tsv) 39 4000" >data/v4.ipcress
  touch sites.done
fi

if [ ! -e "$home/tools.done" ]; then
  cd "$home"
  unpack trixie last-align parasail libparasail8
  # It takes any open standard input for a third file.
  launcher parasail_aligner "$home/trixie/usr/bin/parasail_aligner" '<&-'
  for name in lastdb lastal; do launcher "$name" "$home/trixie/usr/lib/last-align/$name-avx2"; done
  PATH=$home/bin:$PATH
  mkdir -p data/tools
  cd data/tools
  ln -sf ../{uniprot{1,25,500}.fa,uniprot20k.*,hpylori_42kb.fa,fly_chr2R.fa} .
  every 1 100 <uniprot500.fa >uniprot100.fa
  every 1 200000 <../swissprot.fa >named.fa
  sed -n 's/^>//p' named.fa | shuf -n 100000 --random-source=named.fa >ids100k
  head -n 10 ids100k >ids10
  awk '/^>/ { keep = /Staphylococcus/ } keep' ../16s.fa | every 1 500 >genes.fa
  # The amplicons start at the primer 515F, and each matches nearly every gene.
  awk '/^>/ { if (match(gene, /GTG[CT]CAGC[AC]GCCGCGGTAA/)) print ">amplicon" ++n "\n" substr(gene, RSTART, 250); gene = ""; next }
    { gene = gene $0 }' genes.fa | every 1 227 >amplicons.fa
  every 1 1 <amplicons.fa >amplicon.fa
  for name in g27 puno; do
    head -n 144 ../hpylori_$name.fa >${name}_10kb.fa
    head -n 1430 ../hpylori_$name.fa >${name}_100kb.fa
  done
  makeblastdb -in named.fa -dbtype prot -parse_seqids -out named >/dev/null
  makeblastdb -in genes.fa -dbtype nucl -out genes >/dev/null
  lastdb -p last_protein uniprot1.fa
  lastdb last_dna amplicon.fa
  touch "$home/tools.done"
fi

reads=$home/data/reads100k.fa
if [ ! -e "$reads" ]; then
  "$here/simulate.py" "$home/data/bacteria.fa" 100000 >"$reads.part"
  mv "$reads.part" "$reads"
fi
echo "peers in $home/bin, data in $home/data"
