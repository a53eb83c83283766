title: "spacy-idrr: implicit discourse relation recognition"
description: |
  Trains a pipeline that tells how one sentence relates to the next.

  `spacy project run train` uses the bundled sample, which only shows the mechanics. To train on GDTB:

      spacy project assets
      spacy project run train . --vars.corpus gdtb

  For an LDC corpus, name your own copy: `--vars.corpus pdtb3 --vars.source /data/pdtb3`.
  docs/training.md has the rest.

vars:
  corpus: "sample"      # sample, gdtb, pdtb2, pdtb3, conll16, disrpt or pairs
  source: ""            # The corpus's folder; by default assets/CORPUS
  split: ""             # By default the corpus's usual one
  lang: "en"
  config: "c_fullatt"   # A file in configs/
  gpu_id: -1
  # For the papers' models
  text: "assets/text"   # Unlabelled text, for `vectors` and `pretrain`
  embeddings: ""        # For example vectors/word2vec.bin, which `vectors` writes
  memory: ""            # For example en_core_web_lg, or GoogleNews-vectors-negative300.bin.gz
  parser: ""            # For the SVM's dependency rules; for example en_core_web_sm
  seeds: 3
  # For `package`
  version: "0.0.1"
  # For `pretrain`
  gum: "assets/gdtb"
  labelled: "assets/model-labelled/pairs.jsonl.gz"
  distilled_pairs: 36000

directories: ["corpus", "metrics", "packages", "training", "vectors"]

assets:
  - dest: "assets/gdtb.zip"
    url: "https://codeload.github.com/amir-zeldes/gum/zip/72ce5ac14978a324c2fd18d49484e65292cbe316"
    description: "GUM with GDTB (Zeldes 2017; Liu et al. 2024). Annotations are CC BY 4.0; the texts' licences vary."

workflows:
  train: [convert, fit, advise]
  all: [convert, fit, evaluate, package]
  reproduce: [convert, tables]
  pretrain: [teacher, label, student, polish, release]

commands:
  - name: convert
    help: "Convert the corpus to DocBins"
    no_skip: true
    script:
      - >-
        python -m spacy_idrr.project convert ${vars.corpus} corpus/${vars.corpus}
        "--source=${vars.source}" "--split=${vars.split}" --lang ${vars.lang}
    outputs: ["corpus/${vars.corpus}"]

  - name: vectors
    help: "Train the word2vec start of Zhang et al.'s models on a folder of text"
    script:
      - 'python -m spacy_idrr vectors "${vars.text}" vectors/word2vec.bin'
    deps: ["${vars.text}", "spacy_idrr/papers/word2vec.py"]
    outputs: ["vectors/word2vec.bin"]

  - name: fit
    help: "Train the config on the corpus"
    script:
      - >-
        python -m spacy train configs/${vars.config}.cfg --output training/${vars.corpus}/${vars.config}
        --paths.train corpus/${vars.corpus}/train.spacy --paths.dev corpus/${vars.corpus}/dev.spacy
        "--paths.embeddings=${vars.embeddings}" "--paths.memory=${vars.memory}"
        --nlp.lang ${vars.lang} --gpu-id ${vars.gpu_id}
    deps:
      - "corpus/${vars.corpus}/train.spacy"
      - "corpus/${vars.corpus}/dev.spacy"
      - "configs/${vars.config}.cfg"
      - "spacy_idrr/component.py"
      - "spacy_idrr/models/cross_encoder.py"
      - "spacy_idrr/papers/architectures.py"
      - "spacy_idrr/papers/encoder_decoder.py"
      - "spacy_idrr/papers/pooled.py"
      - "vectors"
    outputs: ["training/${vars.corpus}/${vars.config}/model-best"]

  - name: advise
    help: "Say where the pipeline is"
    no_skip: true
    script:
      - "python -m spacy_idrr.project advise ${vars.corpus} training/${vars.corpus}/${vars.config}/model-best"

  - name: evaluate
    help: "Score the trained pipeline on the test split"
    no_skip: true
    script:
      - >-
        python -m spacy_idrr evaluate corpus/${vars.corpus}/test.spacy
        --model training/${vars.corpus}/${vars.config}/model-best
        --output metrics/${vars.corpus}/${vars.config}.json --gpu-id ${vars.gpu_id}
    deps: ["corpus/${vars.corpus}/test.spacy", "training/${vars.corpus}/${vars.config}/model-best"]
    outputs: ["metrics/${vars.corpus}/${vars.config}.json"]

  - name: package
    help: "Package the trained pipeline for pip"
    no_skip: true
    script:
      - >-
        python -m spacy package training/${vars.corpus}/${vars.config}/model-best packages
        --name ${vars.corpus}_${vars.config} --version ${vars.version} --build wheel --force
    deps: ["training/${vars.corpus}/${vars.config}/model-best"]

  - name: tables
    help: "Train the papers' models over several seeds and write their tables; resumes if interrupted"
    no_skip: true
    script:
      - >-
        python -m spacy_idrr reproduce corpus/${vars.corpus} metrics/${vars.corpus}/papers --name ${vars.corpus}
        "--embeddings=${vars.embeddings}" "--memory=${vars.memory}" "--parser=${vars.parser}"
        --seeds ${vars.seeds} --binary-seeds 1
    outputs: ["metrics/${vars.corpus}/papers/tables.md"]

  # The packaged weights. Each step resumes if interrupted; delete training/pretrain to start again.

  - name: teacher
    help: "Train the adapter of the accurate weights"
    script:
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        teacher training/pretrain/teacher.safetensors
    deps: ["${vars.gum}", "${vars.labelled}", "assets/written", "spacy_idrr/recipe/teacher.py"]
    outputs: ["training/pretrain/teacher.safetensors"]

  - name: label
    help: "Have the teacher label unlabelled pairs"
    script:
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        label training/pretrain/teacher.safetensors "${vars.text}" training/pretrain/labels
        --pairs ${vars.distilled_pairs}
    deps: ["training/pretrain/teacher.safetensors", "${vars.text}", "spacy_idrr/recipe/labelling.py"]
    outputs: ["training/pretrain/labels"]

  - name: student
    help: "Distil the default weights"
    script:
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        student training/pretrain/labels training/pretrain/student.safetensors
    deps: ["training/pretrain/labels", "spacy_idrr/recipe/student.py"]
    outputs: ["training/pretrain/student.safetensors"]

  - name: polish
    help: "Train both once more, with more weight on GDTB and with unrelated pairs"
    script:
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        polish training/pretrain/teacher.safetensors training/pretrain/teacher-polished.safetensors
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        polish training/pretrain/student.safetensors training/pretrain/student-polished.safetensors
        --labels training/pretrain/labels
    deps:
      - "training/pretrain/teacher.safetensors"
      - "training/pretrain/student.safetensors"
      - "spacy_idrr/recipe/polish.py"
    outputs: ["training/pretrain/teacher-polished.safetensors", "training/pretrain/student-polished.safetensors"]

  - name: release
    help: "Calibrate both on dev and write them into the package"
    script:
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        release training/pretrain/teacher-polished.safetensors spacy_idrr/pretrained/accurate.safetensors --adapter
      - >-
        python -m spacy_idrr.recipe --gum "${vars.gum}" --labelled "${vars.labelled}" --gpu-id ${vars.gpu_id}
        release training/pretrain/student-polished.safetensors spacy_idrr/pretrained/default.safetensors
    deps:
      - "training/pretrain/teacher-polished.safetensors"
      - "training/pretrain/student-polished.safetensors"
      - "spacy_idrr/recipe/calibration.py"
    outputs: ["spacy_idrr/pretrained/accurate.safetensors", "spacy_idrr/pretrained/default.safetensors"]
