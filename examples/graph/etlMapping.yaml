mappings:
  - name: orchard_trees
    doc_type: tree
    type: aggregator
    root: tree
    props:
      - name: variety
      - name: since
        src: planted
      - name: farming
        src: organic
        value_mappings:
          - true: organic
    parent_props:
      - path: orchards[orchard:submitter_id].projects[code]
    flatten_props:
      - path: soils
        props: [{name: ph}]
      - path: harvests
        sorted_by: year, desc
        props: [{name: last_kilos, src: kilos}]
    aggregated_props:
      - {name: harvest_count, path: harvests, fn: count}
      - {name: total_kilos, path: harvests, src: kilos, fn: sum}
      - {name: best_kilos, path: harvests, src: kilos, fn: max}
      - {name: first_year, path: harvests, src: year, fn: min}
      - {name: grades, path: harvests, fn: set}
      - {name: all_grades, path: harvests, src: grades, fn: list}
      - {name: report_count, path: harvests.lab_reports, fn: count}
    nested_props:
      - path: harvests
        props: [{name: year}]
        filter: {prop: year, op: ">=", value: 2022}
        nested_props:
          - {name: photos, path: photos, props: [{name: file_name}]}
    joining_props:
      - index: file
        join_on: _tree_id
        props: [{name: file_bytes, src: file_size, fn: sum}]
  - name: orchard_files
    doc_type: file
    type: collector
    category: data_file
    props:
      - name: file_name
      - name: file_size
      - name: lab
    injecting_props:
      tree:
        props: [{name: _tree_id, src: id}]
      harvest:
        props: [{name: year}]
