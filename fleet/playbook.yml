# Rolls the guard out to each workstation's user, who is the one that Ansible logs in as.
#   go tool mage release
#   ansible-playbook -i inventory fleet/playbook.yml -e guardrails_rules=$PWD/team.txt
- name: Guard the coding agents
  hosts: all
  gather_subset: ["!all"]
  vars:
    arch: "{{ 'amd64_v1' if ansible_facts.architecture == 'x86_64' else 'arm64_v8.0' }}"
    built: "{{ playbook_dir }}/../dist/guardrails_{{ ansible_facts.system | lower }}_{{ arch }}/guardrails"
    # The user's login shell knows their PATH, and where their agents keep their config.
    login_shell: "{{ ansible_facts.env.SHELL | default('/bin/sh') }}"
    output_flags: >-
      {{ ['--output', guardrails_textfile_dir ~ '/guardrails-' ~ ansible_facts.user_id ~ '.prom']
         if guardrails_textfile_dir is defined else [] }}
    schedule_flags: >-
      {{ ['--every', guardrails_every | default('1d')] + output_flags
         + (['--fix'] if guardrails_fix | default(true) | bool else []) }}
  tasks:
    - name: Make the folders
      ansible.builtin.file:
        path: "{{ item }}"
        state: directory
      loop: ["~/.local/bin", "~/.agents/hooks/patterns.d"]

    - name: Copy the program
      ansible.builtin.copy:
        src: "{{ guardrails_binary | default(built) }}"
        dest: ~/.local/bin/guardrails
        mode: "0755"

    - name: Copy the team's rules
      ansible.builtin.copy:
        src: "{{ guardrails_rules }}"
        dest: ~/.agents/hooks/patterns.d/team.txt
        mode: "0644"
      when: guardrails_rules is defined

    - name: Wire the agents
      ansible.builtin.command:
        argv: ["{{ login_shell }}", -l, -c, "exec ~/.local/bin/guardrails install"]
      register: installed
      changed_when: installed.stdout is search('(?m)^\S+ +wired +\S')

    - name: Run the rules' examples
      ansible.builtin.command:
        argv: ["{{ login_shell }}", -l, -c, "exec ~/.local/bin/guardrails test"]
      changed_when: false

    - name: Schedule the check
      ansible.builtin.command:
        argv: ["{{ login_shell }}", -l, -c, "exec ~/.local/bin/guardrails schedule {{ schedule_flags | map('quote') | join(' ') }}"]
      register: scheduled
      changed_when: scheduled.stdout is search('(?m)^scheduled:')

    - name: Check now, so that the metrics are there at once
      ansible.builtin.command:
        argv: ["{{ login_shell }}", -l, -c, "exec ~/.local/bin/guardrails check {{ output_flags | map('quote') | join(' ') }}"]
      changed_when: false
